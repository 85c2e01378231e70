package dev.ration.rate;

import dev.ration.audit.Audit;
import dev.ration.flow.Steps;
import dev.ration.problem.Code;
import dev.ration.problem.Problem;
import dev.ration.terms.cache.Cached;
import dev.ration.value.Names;
import io.smallrye.mutiny.Uni;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Forgets what a caller has spent, on the record. Counts that it shares with others stay, unless they are named. */
public record RateResets(RateLimiter limiter, RateEngine engine, Audit audit) {
    /** Gives the {@code by} of each count that was forgotten. One that is pooled with APIs outside {@code apis} stays. */
    public Uni<List<By>> reset(String actor, RateCall call, Names apis) {
        return limiter.rules(call, Cached.TO_REFUSE_MILLIS).chain(found -> {
            List<Binding> own = found.bindings().stream()
                    .filter(binding -> isOwn(binding, call))
                    .filter(binding -> !binding.rule().pooled()
                            || apis.includes(binding.rule().scope().api()))
                    .toList();
            if (own.isEmpty()) {
                throw new Problem(
                        Code.NO_RULE, "This caller has no count of its own for the API " + Problem.quote(call.api()));
            }
            return audit.record(
                            actor,
                            new Audit.Change("rate-reset", audited(call), Map.of()),
                            () -> Steps.each(
                                    own,
                                    binding -> engine.forget(
                                            binding.counter(call),
                                            binding.rule().counted())))
                    .replaceWith(own.stream()
                            .map(binding -> binding.rule().scope().by())
                            .distinct()
                            .toList());
        });
    }

    private static boolean isOwn(Binding binding, RateCall call) {
        boolean namesNoCaller = call.subject() == null && call.ip() == null;
        return switch (binding.rule().scope().by().kind()) {
            case CALLER, IP -> true;
            case TYPE -> call.subject() != null && call.subject().name().equals(binding.who());
            case LABEL -> namesNoCaller;
            case ALL -> false;
        };
    }

    private static Map<String, Object> audited(RateCall call) {
        Map<String, Object> fields = new LinkedHashMap<>(Labels.flat(call.labels()));
        fields.put("api", call.api());
        Optional.ofNullable(call.subject()).ifPresent(subject -> fields.put("subject", subject.name()));
        Optional.ofNullable(call.ip()).ifPresent(ip -> fields.put("ip", ip.toString()));
        return fields;
    }
}
