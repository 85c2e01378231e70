package dev.ration.admin;

import dev.ration.audit.Audit;
import dev.ration.audit.Changes;
import dev.ration.flow.Steps;
import dev.ration.problem.Code;
import dev.ration.problem.Problem;
import dev.ration.quota.exact.Ledger;
import dev.ration.rate.RateRules;
import dev.ration.table.Condition;
import dev.ration.table.Key;
import dev.ration.table.Listing;
import dev.ration.table.Table;
import dev.ration.table.TableKeys;
import dev.ration.terms.Policy;
import dev.ration.terms.PolicySet;
import dev.ration.terms.Scope;
import dev.ration.terms.SubjectRecord;
import dev.ration.terms.TermsCache;
import dev.ration.terms.subject.Profile;
import dev.ration.terms.subject.Subject;
import io.smallrye.mutiny.Uni;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Deletes a subject from every store. Each step can be repeated, so a deletion that was cut short is finished by its
 * repeat or by the expire job.
 */
public final class Erasure {
    /** Enough of the newest mentions to see past those whose entries were never written. */
    private static final int MENTIONS_READ = 20;

    /** A profile that has a parent again was written after this deletion, which a repeat of it has finished. */
    private static final Condition DETACHED =
            Condition.all(Condition.absent(Profile.PARENT), Condition.absent(Profile.MOVING_SINCE));

    private final Table table;
    private final TermsCache termsCache;
    private final Ledger ledger;
    private final Grants grants;
    private final RateRules rules;
    private final Reviews reviews;
    private final Audit audit;
    private final Changes changes;
    private final List<Function<Subject, Uni<Void>>> erasers;
    private final Changes.Kind keepingBlocks;
    private final Changes.Kind withBlocks;

    /** {@code erasers} are the other parts that keep something about subjects; the list may grow until start-up ends. */
    public Erasure(
            Table table,
            TermsCache termsCache,
            Ledger ledger,
            Grants grants,
            RateRules rules,
            Reviews reviews,
            Audit audit,
            Changes changes,
            List<Function<Subject, Uni<Void>>> erasers) {
        this.table = table;
        this.termsCache = termsCache;
        this.ledger = ledger;
        this.grants = grants;
        this.rules = rules;
        this.reviews = reviews;
        this.audit = audit;
        this.changes = changes;
        this.erasers = erasers;
        keepingBlocks = changes.kind("deletion", entry -> resume(entry, false), change -> Steps.done());
        withBlocks = changes.kind("deletion-with-blocks", entry -> resume(entry, true), change -> Steps.done());
    }

    /** A block is a rule or a policy of the subject's own with a limit of 0. Only an admin may lift one. */
    public Uni<Void> delete(String actor, Subject subject, boolean blocksToo) {
        var edit = new Changes.Edit(
                blocksToo ? withBlocks : keepingBlocks,
                new Audit.Change("subject", Map.of("subject", subject.name()), Map.of()),
                termsCache.copyOf(subject),
                entry -> erase(subject, blocksToo, entry, Steps::done));
        return changes.make(actor, List.of(edit));
    }

    /** Goes on only if nothing has been written about the subject since, which would show that it is wanted again. */
    private Uni<Boolean> resume(Audit.Entry deletion, boolean blocksToo) {
        Subject subject = deletion.change().subject();
        return audit.list(subject, null, MENTIONS_READ)
                .chain(newest -> {
                    if (newest.entries().isEmpty()) {
                        return audit.erase(subject, deletion.id()).replaceWith(true);
                    }
                    return isLatest(deletion, newest)
                            ? changes.announce(
                                            List.of(termsCache.copyOf(subject)),
                                            () -> erase(
                                                    subject, blocksToo, deletion.id(), () -> requireLatest(deletion)))
                                    .replaceWith(true)
                            : Steps.just(false);
                })
                .onFailure(Problem.class)
                .recoverWithItem(false);
    }

    private static boolean isLatest(Audit.Entry deletion, Listing<Audit.Entry> newest) {
        return !newest.entries().isEmpty() && newest.entries().get(0).id().equals(deletion.id());
    }

    /** Until the subject was marked, the deletion's own process could finish and the subject be made again. */
    private Uni<Void> requireLatest(Audit.Entry deletion) {
        return audit.list(deletion.change().subject(), null, MENTIONS_READ)
                .chain(newest -> isLatest(deletion, newest)
                        ? Steps.done()
                        : Steps.fail(new Problem(Code.IN_PROGRESS, "The deletion has been overtaken")));
    }

    private Uni<Void> erase(Subject subject, boolean blocksToo, String entry, Supplier<Uni<?>> first) {
        Supplier<Uni<?>> otherParts = () -> Steps.inTurn(erasers, eraser -> eraser.apply(subject));
        List<Supplier<Uni<?>>> steps = List.of(
                () -> first.get().chain(() -> ledger.moves().detach(subject)),
                () -> reviews.erase(subject),
                // Counters go before their accounts, or a flush would bring an account back.
                otherParts,
                () -> ledger.openHolds().eraseAccounts(subject),
                () -> ledger.credits().erase(subject),
                // A request may have seeded a counter from an account that was still there.
                otherParts,
                () -> ledger.reportIndex().erase(subject),
                () -> rules.erase(subject, blocksToo),
                () -> termsCache
                        .policySet(0)
                        .chain(policySet -> termsCache
                                .subjectRecord(subject, 0)
                                .chain(subjectRecord -> eraseTerms(
                                        subjectRecord, blocksToo ? Set.of() : blocks(subjectRecord, policySet)))),
                () -> audit.erase(subject, entry));
        return changes.deletions().run(subject, blocksToo, steps);
    }

    private Uni<Void> eraseTerms(SubjectRecord subjectRecord, Set<Key> kept) {
        List<Scope> scopes = subjectRecord.policies().values().stream()
                .map(Policy::scope)
                .filter(scope -> !kept.contains(scope.key()))
                .toList();
        return Steps.each(scopes, scope -> table.delete(PolicyWrites.indexKey(scope)))
                .chain(() -> grants.erase(subjectRecord))
                .chain(() -> table.forEach(
                        TableKeys.subject(subjectRecord.profile().subject().name()),
                        item -> kept.contains(item.key()) ? Steps.done() : table.delete(item.key(), DETACHED)));
    }

    private static Set<Key> blocks(SubjectRecord subjectRecord, PolicySet policySet) {
        return subjectRecord.policies().keySet().stream()
                .flatMap(resource -> Stream.ofNullable(policySet.own(subjectRecord, resource)))
                .filter(policy -> policy.limit() == 0 && !policy.shadow())
                .map(policy -> policy.scope().key())
                .collect(Collectors.toSet());
    }
}
