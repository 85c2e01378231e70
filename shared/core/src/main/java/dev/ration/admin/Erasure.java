package dev.ration.admin;

import dev.ration.audit.Audit;
import dev.ration.flow.Steps;
import dev.ration.ledger.Ledger;
import dev.ration.policy.Catalog;
import dev.ration.subject.Profile;
import dev.ration.subject.Subject;
import dev.ration.table.Range;
import dev.ration.table.Table;
import io.smallrye.mutiny.Uni;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/** Deletes a subject from every store. Each step can be repeated, so a request that failed half-way is just sent again. */
public final class Erasure {
    private final Table table;
    private final Catalog catalog;
    private final Ledger ledger;
    private final Policies policies;
    private final Grants grants;
    private final Reviews reviews;
    private final Audit audit;
    private final List<Function<Subject, Uni<Void>>> erasers;

    /** {@code erasers} are the other parts that keep something about subjects; the list may grow until start-up ends. */
    public Erasure(
            Table table,
            Catalog catalog,
            Ledger ledger,
            Policies policies,
            Grants grants,
            Reviews reviews,
            Audit audit,
            List<Function<Subject, Uni<Void>>> erasers) {
        this.table = table;
        this.catalog = catalog;
        this.ledger = ledger;
        this.policies = policies;
        this.grants = grants;
        this.reviews = reviews;
        this.audit = audit;
        this.erasers = erasers;
    }

    public Uni<Void> delete(String actor, Subject subject) {
        var change = new Audit.Change("subject", Map.of("subject", Audit.ERASED), Map.of());
        return audit.record(
                actor,
                change,
                () -> ledger.moves()
                        .detach(subject)
                        .chain(() -> reviews.erase(subject))
                        // Counters go before their accounts, or a flush would bring an account back.
                        .chain(() -> Steps.inTurn(erasers, eraser -> eraser.apply(subject)))
                        .chain(() -> ledger.openHolds().eraseAccounts(subject))
                        .chain(() -> catalog.dossier(subject, 0))
                        .chain(dossier -> policies.erase(dossier).chain(() -> grants.erase(dossier)))
                        .chain(() -> table.deleteAll(Range.of(Profile.partition(subject))))
                        .chain(() -> catalog.subjectChanged(subject))
                        .chain(() -> audit.erase(subject)));
    }
}
