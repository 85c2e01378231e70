package dev.ration.wiring;

import dev.ration.admin.Credits;
import dev.ration.admin.Erasure;
import dev.ration.admin.Grants;
import dev.ration.admin.Plans;
import dev.ration.admin.Policies;
import dev.ration.admin.Previews;
import dev.ration.admin.Reviews;
import dev.ration.admin.Subjects;
import dev.ration.audit.Changes;
import dev.ration.flow.Steps;
import dev.ration.quota.exact.Ledger;
import dev.ration.quota.report.Reports;
import dev.ration.rate.RateActivity;
import dev.ration.rate.RateRules;
import dev.ration.reconcile.Drifts;
import dev.ration.table.Table;
import dev.ration.terms.TermsCache;
import dev.ration.terms.subject.Subject;
import io.smallrye.mutiny.Uni;
import java.util.List;
import java.util.function.Function;

/** What changes the terms. It is built as a whole, since {@code expire} finishes any change that was cut short. */
record Administration(
        Reviews reviews,
        Policies policies,
        Grants grants,
        Credits credits,
        Subjects subjects,
        Erasure erasure,
        Plans plans,
        Reports reports) {
    static Administration of(Parts parts) {
        return parts.once(Administration.class, () -> build(parts));
    }

    private static Administration build(Parts parts) {
        Table table = parts.table();
        TermsCache termsCache = parts.termsCache();
        Changes changes = parts.changes();
        Ledger ledger = parts.ledger();
        var reviews = new Reviews(table, termsCache, ledger, changes, parts.time());
        var grants = new Grants(table, termsCache, reviews, changes, parts.time(), parts.random());
        List<Function<Subject, Uni<Void>>> erasers = List.of(
                parts.flush()::erase,
                parts.notifications()::erase,
                activityEraser(parts),
                new Drifts(table, false)::erase,
                new Drifts(table, true)::erase);
        var reports = new Reports(table, termsCache, ledger.reportIndex(), parts.time());
        var previews = new Previews(table, termsCache, reports, parts.time());
        return new Administration(
                reviews,
                new Policies(table, termsCache, ledger.credits(), reviews, previews, changes, parts.time()),
                grants,
                new Credits(table, termsCache, ledger.credits(), reviews, changes, parts.time(), parts.random()),
                new Subjects(
                        table, termsCache, ledger, parts.flush()::beforeMove, reviews, previews, changes, parts.time()),
                new Erasure(
                        table, termsCache, ledger, grants, parts.rateRules(), reviews, parts.audit(), changes, erasers),
                new Plans(termsCache, parts.rateRules()),
                reports);
    }

    /** Where no rate was ever limited, a deletion needs no Redis. */
    private static Function<Subject, Uni<Void>> activityEraser(Parts parts) {
        RateRules rules = parts.rateRules();
        RateActivity activity = parts.rateActivity();
        return parts.settings().redis == null
                ? subject -> Steps.done()
                : subject -> rules.wereEverPut().chain(ever -> ever ? activity.erase(subject) : Steps.done());
    }
}
