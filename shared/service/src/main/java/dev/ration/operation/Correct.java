package dev.ration.operation;

import com.fasterxml.jackson.databind.JsonNode;
import dev.ration.api.Handler;
import dev.ration.api.Reply;
import dev.ration.api.Request;
import dev.ration.audit.Audit;
import dev.ration.flow.Steps;
import dev.ration.quota.Correction;
import dev.ration.quota.Quotas;
import dev.ration.quota.account.AccountKey;
import dev.ration.terms.Chain;
import dev.ration.terms.Resource;
import dev.ration.terms.TermsCache;
import dev.ration.terms.cache.Cached;
import dev.ration.terms.subject.Subject;
import dev.ration.wire.Fields;
import dev.ration.wire.StandingJson;
import io.smallrye.mutiny.Uni;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;

/** Sets usage, on the record. */
public record Correct(Quotas quotas, TermsCache termsCache) implements Handler {
    private static final List<String> FIELDS = List.of("subject", "resource", "used", "reason", "silent");

    @Override
    public Uni<Reply> handle(Request request) {
        JsonNode body = request.json();
        List<Correction> corrections = Fields.oneOrMany(body, Correct::read);
        corrections.forEach(each -> request.scope().resource(each.resource()));
        Function<Correction, Uni<Chain>> chain =
                each -> termsCache.governing(each.subject(), each.resource(), Cached.TO_REFUSE_MILLIS);
        return Steps.all(corrections, chain)
                .chain(chains -> Steps.all(
                        corrections, areIndependent(chains) ? 32 : 1, each -> quotas.correct(request.actor(), each)))
                .map(results -> body.isArray()
                        ? Reply.objects(results, StandingJson::standings)
                        : Reply.text(200, out -> StandingJson.standings(out, results.get(0))));
    }

    /** Order matters only if one correction sets an account that another one changes too. */
    private static boolean areIndependent(List<Chain> chains) {
        Map<AccountKey, Long> changes = chains.stream()
                .flatMap(chain -> chain.terms().stream())
                .collect(Collectors.groupingBy(AccountKey::of, Collectors.counting()));
        return chains.stream().allMatch(chain -> changes.getOrDefault(AccountKey.of(chain.own()), 0L) == 1);
    }

    private static Correction read(JsonNode node, String path) {
        Fields fields = Fields.of(node, path, FIELDS);
        return new Correction(
                fields.required("subject", Subject::parse),
                fields.required("resource", Resource::parseName),
                fields.amount("used"),
                fields.required("reason", Audit::parseReason),
                fields.flag("silent"));
    }
}
