package dev.ration.wire;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import dev.ration.envoy.Descriptor;
import dev.ration.envoy.Descriptor.Flag;
import dev.ration.envoy.Descriptors;
import dev.ration.envoy.Domain;
import dev.ration.envoy.DomainLimit;
import dev.ration.envoy.Domains;
import dev.ration.envoy.Unit;
import dev.ration.flow.Lists;
import dev.ration.problem.Problem;
import dev.ration.rate.Limit.Algorithm;
import dev.ration.value.Amounts;
import dev.ration.value.Texts;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** Domains, in the form of envoyproxy/ratelimit's files. */
public final class DomainJson implements Domains.Codec {
    public static final String DOMAIN = "domain";
    public static final String DESCRIPTORS = "descriptors";

    /** An audit entry holds a domain before and after, in one item of at most 400 KB. */
    private static final int LARGEST_BYTES = 190_000;

    private static final int LONGEST_TEXT = 4096;
    private static final List<String> NODE = Stream.concat(
                    Stream.of("key", "value", "rate_limit", DESCRIPTORS, "metadata"),
                    Stream.of(Flag.values()).map(DomainJson::name))
            .toList();
    private static final List<String> LIMIT =
            List.of("unit", "requests_per_unit", "unlimited", "name", "replaces", "algorithm", "burst");
    private static final List<Algorithm> ALGORITHMS =
            List.of(Algorithm.FIXED_WINDOW, Algorithm.SLIDING_WINDOW, Algorithm.SLIDING_LOG, Algorithm.TOKEN_BUCKET);

    public static Domain read(JsonNode node, String path) {
        Fields fields = Fields.of(node, path, List.of(DOMAIN, DESCRIPTORS));
        var domain = new Domain(fields.required(DOMAIN, Domain::parseName), below(node, fields));
        int bytes = Json.bytes(plain(domain.descriptors())).length;
        if (bytes > LARGEST_BYTES) {
            throw Problem.invalid(
                            "take " + bytes + " bytes as JSON, and the most is " + LARGEST_BYTES + "; split the domain")
                    .at(fields.pathOf(DESCRIPTORS));
        }
        return domain;
    }

    /** Without what need not be said, in a form that reads back as the same domain. */
    public static Map<String, Object> write(Domain domain) {
        Map<String, Object> fields = new LinkedHashMap<>();
        fields.put(DOMAIN, domain.name());
        fields.put(DESCRIPTORS, plain(domain.descriptors()));
        return fields;
    }

    @Override
    public String write(Descriptors descriptors) {
        return new String(Json.bytes(plain(descriptors)), UTF_8);
    }

    @Override
    public Descriptors read(String text) {
        return descriptors(Json.read(text.getBytes(UTF_8)), DESCRIPTORS);
    }

    private static Descriptors below(JsonNode node, Fields fields) {
        String path = fields.pathOf(DESCRIPTORS);
        return fields.has(DESCRIPTORS) ? descriptors(node.path(DESCRIPTORS), path) : new Descriptors(List.of(), path);
    }

    private static Descriptors descriptors(JsonNode list, String path) {
        return new Descriptors(Fields.array(list, path, Integer.MAX_VALUE, DomainJson::descriptor), path);
    }

    private static Descriptor descriptor(JsonNode node, String path) {
        Fields fields = Fields.of(node, path, NODE);
        Set<Flag> flags = EnumSet.allOf(Flag.class);
        flags.removeIf(flag -> !flag(node, fields, name(flag)));
        return fields.build(() -> new Descriptor(
                fields.required("key", DomainJson::key),
                fields.optional("value", DomainJson::textOrNone, ""),
                fields.has("rate_limit") ? limit(node.path("rate_limit"), fields.pathOf("rate_limit")) : null,
                flags,
                fields.has("metadata") ? metadata(node.path("metadata"), fields.pathOf("metadata")) : Map.of(),
                below(node, fields)));
    }

    private static DomainLimit limit(JsonNode node, String path) {
        Fields fields = Fields.of(node, path, LIMIT);
        List<String> replaces = !fields.has("replaces")
                ? List.of()
                : fields.list(
                        "replaces",
                        Json.LONGEST_ARRAY,
                        (entry, at) -> Fields.of(entry, at, List.of("name")).required("name", DomainJson::text));
        boolean unlimited = flag(node, fields, "unlimited");
        for (String name : List.of("unit", "algorithm", "burst")) {
            if (unlimited && fields.has(name)) {
                throw Problem.invalid("does not go with unlimited").at(fields.pathOf(name));
            }
        }
        // That service takes a missing figure for 0, and one beside unlimited for none.
        long requests =
                fields.mentions("requests_per_unit") ? fields.required("requests_per_unit", DomainJson::figure) : 0;
        return fields.build(() -> new DomainLimit(
                fields.optional("name", DomainJson::textOrNone, ""),
                replaces,
                unlimited
                        ? null
                        : DomainLimit.Rate.of(
                                requests,
                                fields.required("unit", text -> Texts.keyword(Unit.values(), text)),
                                fields.optional(
                                        "algorithm",
                                        text -> Texts.keyword(ALGORITHMS.toArray(Algorithm[]::new), text),
                                        Algorithm.FIXED_WINDOW),
                                fields.optional("burst", DomainJson::figure, requests))));
    }

    private static Map<String, Object> metadata(JsonNode node, String path) {
        if (!node.isObject()) {
            throw Problem.invalid("must be an object").at(path);
        }
        Map<String, Object> fields = new LinkedHashMap<>();
        node.forEachEntry((name, value) -> fields.put(name, metadataValue(value, Outline.path(path, name))));
        return fields;
    }

    private static Object metadataValue(JsonNode node, String path) {
        if (node.isArray()) {
            return Fields.array(node, path, Json.LONGEST_ARRAY, DomainJson::metadataValue);
        }
        return node.isObject() ? metadata(node, path) : node.asText("");
    }

    /** These files are YAML 1.1, which has more words for true and false. */
    private static boolean flag(JsonNode node, Fields fields, String name) {
        return switch (node.path(name).asText().toLowerCase(Locale.ROOT)) {
            case "yes", "y", "on" -> true;
            case "no", "n", "off" -> false;
            default -> fields.flag(name);
        };
    }

    static long figure(String text) {
        long figure = Amounts.parse(text);
        if (figure > DomainLimit.LARGEST) {
            throw Problem.invalid("must be at most " + DomainLimit.LARGEST);
        }
        return figure;
    }

    private static String key(String text) {
        if (text.contains("*")) {
            throw Problem.invalid("must not hold a *; only a value can");
        }
        return text(text);
    }

    private static String text(String text) {
        return Texts.plain(text, LONGEST_TEXT);
    }

    private static String textOrNone(String text) {
        return text.isEmpty() ? text : text(text);
    }

    private static String name(Flag flag) {
        return flag.name().toLowerCase(Locale.ROOT);
    }

    private static List<Map<String, Object>> plain(Descriptors descriptors) {
        return Lists.map(descriptors.all(), DomainJson::plain);
    }

    private static Map<String, Object> plain(Descriptor descriptor) {
        Map<String, Object> fields = new LinkedHashMap<>();
        fields.put("key", descriptor.key());
        fields.put("value", descriptor.value());
        descriptor.flags().forEach(flag -> fields.put(name(flag), true));
        if (descriptor.limit() != null) {
            fields.put("rate_limit", plain(descriptor.limit()));
        }
        fields.put("metadata", descriptor.metadata());
        fields.put(DESCRIPTORS, plain(descriptor.below()));
        return withoutEmpty(fields);
    }

    private static Map<String, Object> plain(DomainLimit limit) {
        Map<String, Object> fields = new LinkedHashMap<>();
        fields.put("name", limit.name());
        DomainLimit.Rate rate = limit.rate();
        if (rate == null) {
            fields.put("unlimited", true);
        } else {
            fields.put("unit", Texts.keyword(rate.unit()));
            fields.put("requests_per_unit", rate.limit().limit());
            if (rate.limit().algorithm() != Algorithm.FIXED_WINDOW) {
                fields.put("algorithm", Texts.keyword(rate.limit().algorithm()));
            }
            if (rate.limit().burst() != rate.limit().limit()) {
                fields.put("burst", rate.limit().burst());
            }
        }
        fields.put("replaces", Lists.map(limit.replaces(), name -> Map.of("name", name)));
        return withoutEmpty(fields);
    }

    private static Map<String, Object> withoutEmpty(Map<String, Object> fields) {
        fields.values().removeAll(List.of("", List.of(), Map.of()));
        return fields;
    }
}
