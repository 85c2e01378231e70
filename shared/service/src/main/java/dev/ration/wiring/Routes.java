package dev.ration.wiring;

import dev.ration.admin.Imports;
import dev.ration.admin.UsageImport;
import dev.ration.api.Handler;
import dev.ration.api.Jobs;
import dev.ration.flow.Steps;
import dev.ration.flow.Time;
import dev.ration.notify.Undelivered;
import dev.ration.operation.AuditTrail;
import dev.ration.operation.Check;
import dev.ration.operation.Consume;
import dev.ration.operation.Correct;
import dev.ration.operation.CreditRoutes;
import dev.ration.operation.Events;
import dev.ration.operation.ForwardAuth;
import dev.ration.operation.Free;
import dev.ration.operation.GrantRoutes;
import dev.ration.operation.Import;
import dev.ration.operation.JobRoutes;
import dev.ration.operation.NotificationRoutes;
import dev.ration.operation.PolicyRoutes;
import dev.ration.operation.RateCallerRoutes;
import dev.ration.operation.RateLimit;
import dev.ration.operation.RateReserve;
import dev.ration.operation.Reconciliation;
import dev.ration.operation.ReservationRoutes;
import dev.ration.operation.RuleRoutes;
import dev.ration.operation.SubjectRoutes;
import dev.ration.operation.Transfer;
import dev.ration.operation.Usage;
import dev.ration.operation.UsageHistory;
import dev.ration.operation.UsageReport;
import dev.ration.problem.Code;
import dev.ration.problem.Problem;
import dev.ration.rate.RateResets;
import dev.ration.settings.Settings;
import dev.ration.wire.Route;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Builds each route's handler, from the parts that it needs and no others. */
record Routes(Parts parts, Jobs jobs, @Nullable Handler starter) {
    Handler handler(Route route) {
        Time time = parts.time();
        Settings settings = parts.settings();
        return switch (route) {
            case CHECK -> new Check(parts.quotas(), parts.metrics(), time);
            case RESERVE -> reservations()::reserve;
            case COMMIT -> reservations()::commit;
            case RELEASE -> reservations()::release;
            case EXTEND -> reservations()::extend;
            case CONSUME -> new Consume(parts.quotas(), parts.metrics(), time);
            case FREE -> new Free(parts.frees());
            case TRANSFER -> new Transfer(parts.ledger().transfers(), parts.metrics(), time);
            case EVENTS -> new Events(parts.intake(), time);
            case RATE_LIMIT_BY_PATH -> rateLimit()::byPath;
            case RATE_LIMIT -> rateLimit()::byQuery;
            case RATE_LIMIT_ARRAY -> rateLimit()::byBody;
            case RATE_LOOK -> rateLimit()::look;
            case RATE_RESERVE -> rateReserve()::reserve;
            case RATE_COMMIT -> rateReserve()::commit;
            case RATE_RELEASE -> rateReserve()::release;
            case RATE_EXTEND -> rateReserve()::extend;
            case RESET_CALLER_BY_PATH -> rateCallers()::resetByPath;
            case RESET_CALLER -> rateCallers()::resetByQuery;
            case RATE_ACTIVITY -> rateCallers()::activity;
            case FORWARD_AUTH ->
                new ForwardAuth(
                        rateLimit(),
                        settings.trustedProxies,
                        Map.of(
                                "user",
                                settings.forwardUserHeader,
                                "subject",
                                settings.forwardSubjectHeader,
                                "api",
                                settings.forwardApiHeader),
                        settings.forwardLabelHeaders);
            case USAGE -> new Usage(parts.quotas());
            case HISTORY -> new UsageHistory(parts.history());
            case REPORT -> new UsageReport(admin().reports());
            case NOTIFICATIONS -> notifications()::list;
            case RESERVATION -> reservations()::find;
            case OPEN_RESERVATIONS -> reservations()::listOpen;
            case POLICIES -> policies()::list;
            case PUT_POLICIES -> policies()::put;
            case DELETE_POLICY -> policies()::delete;
            case SUBJECTS -> subjects()::get;
            case PUT_SUBJECTS -> subjects()::put;
            case DELETE_SUBJECT, DELETE_SUBJECT_WITH_BLOCKS -> {
                SubjectRoutes subjects = subjects();
                yield request -> subjects.delete(request, route == Route.DELETE_SUBJECT_WITH_BLOCKS);
            }
            case GRANTS -> grants()::list;
            case GRANT -> grants()::give;
            case REVOKE_GRANT -> grants()::revoke;
            case CREDITS -> credits()::list;
            case GIVE_CREDIT -> credits()::give;
            case VOID_CREDIT -> credits()::end;
            case CORRECT -> new Correct(parts.quotas(), parts.termsCache());
            case IMPORT -> new Import(imports(), admin().plans());
            case RATE_RULES -> rules()::list;
            case PUT_RATE_RULES -> rules()::put;
            case DELETE_RATE_RULE -> rules()::delete;
            case UNDELIVERED -> notifications()::undelivered;
            case RESEND -> notifications()::resend;
            case RECONCILIATION -> new Reconciliation(parts.table());
            case AUDIT -> new AuditTrail(parts.audit());
            // A server streams the backup of its embedded table itself.
            case BACKUP ->
                request -> Steps.fail(
                        new Problem(Code.NOT_EMBEDDED, "The table is in DynamoDB, which makes its own backups"));
            case ENVOY_JSON, DOMAINS, PUT_DOMAIN, DELETE_DOMAIN, KEYS, MAKE_KEY, REVOKE_KEY ->
                throw new IllegalArgumentException(route + " is built by ServerParts");
            case JOBS -> new JobRoutes(jobs, time)::list;
            case RUN_JOB -> starter == null ? new JobRoutes(jobs, time)::runNow : starter;
        };
    }

    private ReservationRoutes reservations() {
        return new ReservationRoutes(parts.ledger(), parts.metrics(), parts.time());
    }

    private RateLimit rateLimit() {
        return parts.once(
                RateLimit.class,
                () -> new RateLimit(
                        parts.rateLimiter(),
                        parts.rateActivity(),
                        parts.settings().function != null,
                        parts.settings().trustedProxies,
                        parts.metrics(),
                        parts.time()));
    }

    private RateReserve rateReserve() {
        return new RateReserve(parts.rateReservations(), rateLimit(), parts.settings().trustedProxies, parts.time());
    }

    private RateCallerRoutes rateCallers() {
        return new RateCallerRoutes(
                new RateResets(parts.rateLimiter(), parts.rateEngine(), parts.audit()), parts.rateActivity());
    }

    private NotificationRoutes notifications() {
        return new NotificationRoutes(parts.notifications(), new Undelivered(parts.table(), parts.time()));
    }

    private PolicyRoutes policies() {
        return new PolicyRoutes(admin().policies(), admin().plans());
    }

    private SubjectRoutes subjects() {
        return new SubjectRoutes(admin().subjects(), admin().erasure(), admin().plans());
    }

    private Imports imports() {
        var usage = new UsageImport(parts.termsCache(), parts.ledger(), parts.quotas(), parts.audit(), parts.time());
        return new Imports(
                parts.table(),
                parts.termsCache(),
                parts.ledger(),
                admin().subjects(),
                usage,
                parts.audit(),
                parts.changes());
    }

    private GrantRoutes grants() {
        return new GrantRoutes(admin().grants(), parts.time(), parts.random());
    }

    private CreditRoutes credits() {
        return new CreditRoutes(admin().credits(), parts.time(), parts.random());
    }

    private RuleRoutes rules() {
        return new RuleRoutes(parts.rateRules(), admin().plans());
    }

    private Administration admin() {
        return Administration.of(parts);
    }
}
