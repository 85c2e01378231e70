package dev.ration.rate;

import dev.ration.flow.Lists;
import dev.ration.flow.Steps;
import dev.ration.flow.Time;
import dev.ration.terms.TermsCache;
import dev.ration.terms.cache.Cached;
import io.smallrye.mutiny.Uni;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Decides whether calls are let through: finds their rules, and gives the engine an entry for each. */
public final class RateLimiter {
    private final RuleFinder finder;
    private final RateEngine engine;

    public RateLimiter(RateRules rules, TermsCache termsCache, RateEngine engine, Time time) {
        this.finder = new RuleFinder(rules, termsCache, time);
        this.engine = engine;
    }

    /** One verdict for each call, as if they had come one after another. */
    public Uni<List<Verdict>> decide(List<RateCall> calls) {
        return decide(calls, true);
    }

    /** Unless {@code inOrder}, as if they had come at the same moment. */
    public Uni<List<Verdict>> decide(List<RateCall> calls, boolean inOrder) {
        return finder.find(calls, Cached.TO_ALLOW_MILLIS)
                .chain(found -> judge(calls, found, inOrder)
                        .chain(verdicts -> confirmRefusals(calls, found, verdicts, inOrder)));
    }

    /** The rules that bind a call, or 404. */
    Uni<RuleFinder.Found> rules(RateCall call, long maxAgeMillis) {
        return finder.find(List.of(call), maxAgeMillis).chain(all -> {
            RuleFinder.Found found = all.get(0);
            if (!found.bindings().isEmpty()) {
                return Steps.just(found);
            }
            return maxAgeMillis > Cached.TO_REFUSE_MILLIS
                    ? rules(call, Cached.TO_REFUSE_MILLIS)
                    : Steps.fail(found.whyNone(call));
        });
    }

    /** No refusal rests on a rule older than a second. It spent nothing, so under a newer rule it is judged again. */
    private Uni<List<Verdict>> confirmRefusals(
            List<RateCall> calls, List<RuleFinder.Found> found, List<Verdict> verdicts, boolean inOrder) {
        List<Integer> refused = new ArrayList<>();
        for (int i = 0; i < verdicts.size(); i++) {
            if (!(verdicts.get(i) instanceof Verdict.Decided decided && decided.allowed())) {
                refused.add(i);
            }
        }
        if (refused.isEmpty()) {
            return Steps.just(verdicts);
        }
        List<RateCall> again = Lists.map(refused, calls::get);
        return finder.find(again, Cached.TO_REFUSE_MILLIS)
                .chain(fresh -> fresh.equals(Lists.map(refused, found::get))
                        ? Steps.just(verdicts)
                        : judge(again, fresh, inOrder).map(second -> {
                            List<Verdict> merged = new ArrayList<>(verdicts);
                            for (int i = 0; i < refused.size(); i++) {
                                merged.set(refused.get(i), second.get(i));
                            }
                            return merged;
                        }));
    }

    private Uni<List<Verdict>> judge(List<RateCall> calls, List<RuleFinder.Found> found, boolean inOrder) {
        if (calls.isEmpty() || (inOrder && calls.size() > 1 && !keepOrder(found))) {
            return Steps.all(
                    Lists.upTo(calls.size()),
                    1,
                    i -> judge(List.of(calls.get(i)), List.of(found.get(i)), true)
                            .map(one -> one.get(0)));
        }
        return Uni.createFrom().emitter(out -> {
            Verdict[] verdicts = new Verdict[calls.size()];
            var awaited = new AtomicInteger(calls.size());
            Consumer<Throwable> fail = out::fail;
            for (int i = 0; i < verdicts.length; i++) {
                int place = i;
                Consumer<Verdict> settle = verdict -> {
                    verdicts[place] = verdict;
                    if (awaited.decrementAndGet() == 0) {
                        out.complete(Arrays.asList(verdicts));
                    }
                };
                judge(calls.get(i), found.get(i), settle, fail);
            }
        });
    }

    /** Whether the calls can all be sent at once and still be decided in order. */
    private boolean keepOrder(List<RuleFinder.Found> found) {
        for (RuleFinder.Found each : found) {
            if (!engine.keepsOrder(each.real())) {
                return false;
            }
        }
        return true;
    }

    /** Shadow rules wait for the real ones, so that a refusal which is remembered costs Redis nothing. */
    private void judge(RateCall call, RuleFinder.Found found, Consumer<Verdict> then, Consumer<Throwable> onFailure) {
        List<Binding> bindings = found.bindings();
        if (bindings.isEmpty()) {
            then.accept(new Verdict.Undecided(found.whyNone(call)));
            return;
        }
        List<RateEntry> entries = new ArrayList<>(bindings.size());
        for (int i = 0; i < bindings.size(); i++) {
            entries.add(bindings.get(i).entry(call));
        }
        int first = found.real() == 0 ? entries.size() : found.real();
        engine.decide(
                first == entries.size() ? entries : entries.subList(0, first),
                outcomes -> {
                    var verdict = new Verdict.Decided(bindings, entries, outcomes, found.guessed());
                    if (first == entries.size() || !verdict.allowed()) {
                        then.accept(verdict);
                    } else {
                        addShadows(verdict, then, onFailure);
                    }
                },
                onFailure);
    }

    private void addShadows(Verdict.Decided real, Consumer<Verdict> then, Consumer<Throwable> onFailure) {
        engine.decide(
                real.entries().subList(real.outcomes().size(), real.entries().size()),
                trials -> then.accept(new Verdict.Decided(
                        real.bindings(),
                        real.entries(),
                        Stream.concat(real.outcomes().stream(), trials.stream()).toList(),
                        real.guessed())),
                onFailure);
    }
}
