package dev.ration.quota.exact;

import dev.ration.flow.Ids;
import dev.ration.flow.Lists;
import dev.ration.flow.Steps;
import dev.ration.problem.Code;
import dev.ration.problem.Problem;
import dev.ration.quota.Decision;
import dev.ration.quota.Demand;
import dev.ration.quota.Standing;
import dev.ration.quota.account.Account;
import dev.ration.quota.exact.AttemptHolds.Kind;
import dev.ration.terms.Chain;
import dev.ration.terms.Terms;
import dev.ration.terms.TermsCache;
import dev.ration.terms.cache.Cached;
import dev.ration.terms.subject.Subject;
import io.smallrye.mutiny.Uni;
import java.util.List;
import java.util.Optional;
import java.util.random.RandomGenerator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Moves a level's usage from one subject to another, under one reservation. The sender's holds are those of a free, so
 * its room appears only once the transfer is decided; the receiver's are those of a consume.
 */
public record Transfers(TermsCache termsCache, Protocol protocol, ExactDecisions decisions, RandomGenerator random) {
    public sealed interface Outcome {}

    /** The standings of both sides afterwards. */
    public record Done(List<Standing> from, Decision.Allowed to) implements Outcome {}

    /** Its standings are of the accounts that would have grown. */
    public record Refused(Decision.Refused decision) implements Outcome {}

    /** The subject of {@code sent} is the sender, to whom the key belongs. */
    public Uni<Outcome> transfer(Demand sent, Subject to, @Nullable String key) {
        if (to.equals(sent.subject())) {
            return Steps.fail(Problem.invalid("must differ from the sender").at("to"));
        }
        Reservation draft = Reservation.transferring(key != null ? key : Ids.draw(random), sent, to);
        var received = new Demand(to, sent.lines());
        return chains(sent, received, Cached.TO_ALLOW_MILLIS)
                .chain(chains ->
                        chains.stream().allMatch(chain -> chain.resource().isLevel())
                                ? Steps.just(chains)
                                : chains(sent, received, Cached.TO_REFUSE_MILLIS))
                .chain(chains -> protocol.run(draft, Kind.TRANSFER, key != null, chains))
                .chain(outcome -> outcome instanceof Protocol.Refused refused
                        ? refusal(sent, received, refused)
                        : done(Protocol.matching(draft, outcome)));
    }

    /**
     * For each chain of the sender's and then of the receiver's, how many accounts have their usage changed. A transfer stops
     * below the first that its two subjects share; the holds below it guard every link that leads there against a move.
     */
    static List<Integer> reach(List<Chain> chains) {
        int lines = chains.size() / 2;
        Integer[] reach = new Integer[chains.size()];
        for (int line = 0; line < lines; line++) {
            Chain from = chains.get(line);
            Chain to = chains.get(lines + line);
            if (!from.resource().isLevel() || !to.resource().isLevel()) {
                throw new Problem(
                        Code.NOT_A_LEVEL,
                        from.resource().name() + " is counted in windows; only a level's usage can be transferred");
            }
            List<Subject> senders = Lists.map(from.terms(), Terms::subject);
            List<Subject> receivers = Lists.map(to.terms(), Terms::subject);
            Optional<Subject> shared =
                    senders.stream().filter(receivers::contains).findFirst();
            reach[line] = shared.map(senders::indexOf).orElse(senders.size());
            reach[lines + line] = shared.map(receivers::indexOf).orElse(receivers.size());
        }
        return List.of(reach);
    }

    private Uni<List<Chain>> chains(Demand sent, Demand received, long maxAgeMillis) {
        return Steps.all(List.of(sent, received), side -> side.chains(termsCache, maxAgeMillis))
                .map(sides -> Stream.concat(sides.get(0).stream(), sides.get(1).stream())
                        .toList());
    }

    private Uni<Outcome> done(Protocol.Written written) {
        List<Chain> chains = written.chains();
        int lines = chains.size() / 2;
        return Steps.all(
                        List.of(chains.subList(0, lines), chains.subList(lines, chains.size())),
                        side -> decisions.granted(side, written.seen()))
                .map(sides -> new Done(sides.get(0).standings(), sides.get(1)));
    }

    private Uni<Outcome> refusal(Demand sent, Demand received, Protocol.Refused refused) {
        Account full = refused.full();
        if (full.key().subject().equals(sent.subject())) {
            return Steps.fail(new Problem(
                    Code.EXCEEDS_USAGE,
                    sent.subject() + " has only " + Math.max(0, full.freeable()) + " of "
                            + full.key().resource() + " of its own to transfer"));
        }
        List<Integer> reach = reach(refused.chains());
        List<Chain> growing = IntStream.range(reach.size() / 2, reach.size())
                .mapToObj(i -> new Chain(refused.chains().get(i).terms().subList(0, Math.max(1, reach.get(i)))))
                .toList();
        return decisions
                .refusal(received, new Protocol.Refused(growing, full, 0))
                .map(Refused::new);
    }
}
