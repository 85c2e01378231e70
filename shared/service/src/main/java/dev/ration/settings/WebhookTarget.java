package dev.ration.settings;

import dev.ration.flow.Lists;
import java.net.URI;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import javax.crypto.spec.SecretKeySpec;

/** Where a webhook posts, and its secrets. Two are set while one replaces the other. */
public record WebhookTarget(String name, URI url, List<SecretKeySpec> keys) {
    private static final int MOST = 8;
    private static final int SHORTEST_BYTES = 24;

    static List<WebhookTarget> read(Variables variables) {
        List<WebhookTarget> targets = new ArrayList<>();
        for (int number = 1; number <= MOST; number++) {
            String suffix = number == 1 ? "" : "_" + number;
            SecretUrl url = variables.optional(
                    "RATION_WEBHOOK_URL" + suffix,
                    SecretUrl.parser("https://example.com/hooks/ration", "https", "http"));
            if (url != null) {
                var keys = variables.read("RATION_WEBHOOK_SECRET" + suffix, "", WebhookTarget::parseKeys);
                targets.add(new WebhookTarget("webhook" + suffix.replace('_', '-'), url.uri(), keys));
            }
        }
        return List.copyOf(targets);
    }

    private static List<SecretKeySpec> parseKeys(String text) {
        List<byte[]> keys = Variables.commaSeparated(text).stream()
                .map(WebhookTarget::decoded)
                .toList();
        if (keys.isEmpty() || keys.stream().anyMatch(key -> key.length < SHORTEST_BYTES)) {
            throw new IllegalArgumentException("must be whsec_ and at least " + SHORTEST_BYTES
                    + " bytes in base64, as from: echo whsec_$(openssl rand -base64 32)");
        }
        return Lists.map(keys, key -> new SecretKeySpec(key, "HmacSHA256"));
    }

    private static byte[] decoded(String secret) {
        try {
            return Base64.getDecoder().decode(secret.replaceFirst("^whsec_", ""));
        } catch (IllegalArgumentException notBase64) {
            return new byte[0];
        }
    }
}
