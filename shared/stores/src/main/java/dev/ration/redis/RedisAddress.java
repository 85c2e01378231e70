package dev.ration.redis;

import io.vertx.core.net.NetClientOptions;
import io.vertx.core.net.PemTrustOptions;
import io.vertx.redis.client.ProtocolVersion;
import io.vertx.redis.client.RedisOptions;
import java.net.URI;
import java.net.URISyntaxException;
import org.jspecify.annotations.Nullable;

/** Where Redis is and how to get in. It may hold a password, so no message repeats it. */
public final class RedisAddress {
    private static final int USUAL_PORT = 6379;

    private final URI url;
    private final @Nullable String password;
    private final @Nullable String caFile;

    /** @param caFile the PEM file of the authorities to trust in place of the system's */
    public RedisAddress(String url, @Nullable String password, @Nullable String caFile) {
        this.url = parse(url);
        this.password = password;
        this.caFile = caFile;
    }

    /** The {@code host:port} of the node from which any others are learnt. */
    String seed() {
        return url.getHost() + ":" + (url.getPort() < 0 ? USUAL_PORT : url.getPort());
    }

    /** The options of one connection to the node at {@code host:port}. */
    RedisOptions options(String node) {
        var net = new NetClientOptions()
                .setTcpNoDelay(true)
                .setTcpKeepAlive(true)
                .setSsl(url.getScheme().equalsIgnoreCase("rediss"))
                .setHostnameVerificationAlgorithm("HTTPS");
        if (caFile != null) {
            net.setTrustOptions(new PemTrustOptions().addCertPath(caFile));
        }
        String login = url.getRawUserInfo() == null ? "" : url.getRawUserInfo() + "@";
        return new RedisOptions()
                .setConnectionString((net.isSsl() ? "rediss://" : "redis://") + login + node + url.getRawPath())
                .setPassword(password)
                .setNetClientOptions(net)
                .setPreferredProtocolVersion(ProtocolVersion.RESP2)
                .setMaxWaitingHandlers(Link.MOST_PENDING)
                .setMaxPoolSize(1)
                .setPoolCleanerInterval(-1);
    }

    private static URI parse(String text) {
        var malformed = new IllegalArgumentException(
                "must be redis://host:port or rediss://host:port, with any password in it percent-encoded");
        try {
            URI url = new URI(text);
            if (url.getHost() == null
                    || !String.valueOf(url.getScheme()).matches("(?i)rediss?")
                    || !url.getRawPath().matches("(/\\d*)?")
                    || url.getRawQuery() != null) {
                throw malformed;
            }
            return url;
        } catch (URISyntaxException e) {
            throw malformed;
        }
    }
}
