package dev.ration.source;

import static java.util.Objects.requireNonNullElse;

import dev.ration.flow.Lists;
import dev.ration.flow.Steps;
import dev.ration.problem.Outage;
import dev.ration.reconcile.Source;
import io.quarkus.vertx.core.runtime.context.VertxContextSafetyToggle;
import io.smallrye.common.vertx.VertxContext;
import io.smallrye.mutiny.Uni;
import io.vertx.core.Vertx;
import io.vertx.pgclient.PgException;
import java.time.Duration;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.hibernate.reactive.mutiny.Mutiny;

/** The source as a table or view in PostgreSQL. Each call is one short read-only transaction. */
final class PostgresSource implements Source {

    private static final Duration DEADLINE = Duration.ofMillis(SourcePool.CONNECT_MILLIS + SourcePool.STATEMENT_MILLIS);

    private static final String GUARDS = "select set_config('transaction_read_only', 'on', true)"
            + " || set_config('statement_timeout', '" + SourcePool.STATEMENT_MILLIS + "', true)";

    private final Mutiny.SessionFactory sessions;
    private final Vertx vertx;
    private final String rows;

    PostgresSource(Mutiny.SessionFactory sessions, Vertx vertx, String view) {
        this.sessions = sessions;
        this.vertx = vertx;
        rows = "(select cast(subject as text) as subject, cast(resource as text) as resource, amount from " + view
                + ") as source";
    }

    @Override
    public Uni<List<Sum>> page(String afterSubject, String afterResource, int limit) {
        // The first test alone lets an index on the subject be used.
        return sums(
                "subject >= ?1 and (subject > ?2 or resource > ?3)",
                "order by subject, resource limit " + limit,
                afterSubject,
                afterSubject,
                afterResource);
    }

    @Override
    public Uni<List<Sum>> sums(List<String> subjects) {
        // A subject holds no control character.
        return sums("subject = any(string_to_array(?1, chr(10)))", "", String.join("\n", subjects));
    }

    @Override
    public Uni<Boolean> mentions(String resource) {
        return read(session -> session.createNativeQuery(
                        "select exists (select 1 from " + rows + " where resource = ?1)", Boolean.class)
                .setParameter(1, resource)
                .getSingleResult());
    }

    private Uni<List<Sum>> sums(String filter, String ending, String... values) {
        String sql = "select row_number() over () as line, sums.* from (select subject, resource,"
                + " cast(coalesce(sum(cast(amount as numeric)), 0) as text) as amount from " + rows
                + " where resource is not null and " + filter + " group by subject, resource " + ending + ") as sums";
        return read(session -> {
                    Mutiny.SelectionQuery<SumRow> query = session.createNativeQuery(sql, SumRow.class);
                    IntStream.range(0, values.length).forEach(i -> query.setParameter(i + 1, values[i]));
                    return query.getResultList();
                })
                .map(found -> Lists.map(found, SumRow::sum));
    }

    /** A session belongs to one Vert.x context, and the caller may be on any thread. */
    private <T> Uni<T> read(Function<Mutiny.StatelessSession, Uni<T>> query) {
        return Steps.deferred(() ->
                        sessions.withStatelessTransaction(session -> session.createNativeQuery(GUARDS, String.class)
                                .getSingleResult()
                                .chain(() -> query.apply(session))))
                .runSubscriptionOn(task -> {
                    var context = VertxContext.createNewDuplicatedContext(vertx.getOrCreateContext());
                    // Hibernate asks for this mark. The public VertxContextSupport sets it only by blocking.
                    VertxContextSafetyToggle.setContextSafe(context, true);
                    context.runOnContext(ignored -> task.run());
                })
                .ifNoItem()
                .after(DEADLINE)
                .fail()
                .onFailure()
                .transform(fault -> Outage.lasting("The source cannot be read: " + reason(fault)));
    }

    private static String reason(Throwable fault) {
        for (Throwable cause = fault; ; cause = cause.getCause()) {
            if (cause instanceof PgException refusal) {
                return refusal.getErrorMessage();
            }
            if (cause.getCause() == null) {
                return requireNonNullElse(cause.getMessage(), cause.getClass().getSimpleName());
            }
        }
    }
}
