package dev.ration.operation;

import static java.util.Objects.requireNonNullElse;

import dev.ration.api.Request;
import dev.ration.problem.Problem;
import dev.ration.rate.RateCall;
import dev.ration.rate.RuleScope;
import dev.ration.terms.subject.Subject;
import dev.ration.value.Network;
import dev.ration.wire.Fields;
import dev.ration.wire.LabelsJson;
import dev.ration.wire.RuleJson;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Reads rate-limited calls from paths, queries and bodies. */
final class RateCalls {
    static final List<String> FIELDS = List.of("user", "subject", "api", "ip", "labels", "cost", "force");
    private static final List<String> BESIDE_A_PATH = List.of("ip", "labels", "cost", "force");

    private RateCalls() {}

    static RateCall inPath(Request request) {
        return inPath(request, BESIDE_A_PATH);
    }

    /** {@code /{user}/{api}}, with the fields {@code known} in the query. */
    static RateCall inPath(Request request, List<String> known) {
        Subject user = RuleScope.user(pathValue(request, 0, "user"));
        String api = pathValue(request, 1, "api");
        return request.rawQuery().isEmpty()
                ? new RateCall(user, null, api, Map.of(), 1, false, null)
                : read(query(request, known), user, api);
    }

    static Fields query(Request request, List<String> known) {
        return Fields.of(LabelsJson.query(request.rawQuery()), "", known);
    }

    /** It may name no caller. */
    static RateCall read(Fields fields) {
        return read(
                fields,
                RuleJson.subject(
                        fields,
                        unlessEmpty(fields, "user", RuleScope::parseName),
                        unlessEmpty(fields, "subject", Subject::parse)),
                requireNonNullElse(unlessEmpty(fields, "api", RuleScope::parseName), RuleScope.ANY_API));
    }

    /** With no subject and no ip, the caller is whoever sent the request. */
    static RateCall read(Fields fields, Request request, Addresses addresses) {
        RateCall call = read(fields);
        return call.subject() != null || call.ip() != null ? call : fromItsSender(call, request, addresses);
    }

    static RateCall fromItsSender(RateCall call, Request request, Addresses addresses) {
        Network sender = addresses.of(request);
        if (sender == null && call.subject() == null) {
            throw Problem.invalid("Give user or ip: the caller's own address is not known");
        }
        return new RateCall(call.subject(), sender, call.api(), call.labels(), call.cost(), call.force(), null);
    }

    private static RateCall read(Fields fields, @Nullable Subject subject, String api) {
        return new RateCall(
                subject,
                unlessEmpty(fields, "ip", Network::parseAddress),
                api,
                LabelsJson.read(fields, true),
                fields.amount("cost", 1),
                fields.flag("force"),
                null);
    }

    /** A proxy's template leaves a value empty when it has none to give. */
    private static <T> @Nullable T unlessEmpty(Fields fields, String name, Function<String, T> parser) {
        return fields.optional(name, String::isEmpty, true) ? null : fields.required(name, parser);
    }

    private static String pathValue(Request request, int index, String name) {
        return Problem.blaming(
                name, () -> RuleScope.parseName(request.pathValues().get(index)));
    }
}
