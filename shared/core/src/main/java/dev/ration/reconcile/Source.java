package dev.ration.reconcile;

import io.smallrye.mutiny.Uni;
import java.math.BigDecimal;
import java.util.List;

/** The user's own record of what exists. A call that fails does so with an {@link Outage} that names the cause. */
public interface Source {
    /** The sum of the rows of one subject and resource, with the names as the source spells them. */
    record Sum(String subject, String resource, BigDecimal amount) {}

    /** The sums that follow a subject and resource, in the source's own order. Empty names come before all. */
    Uni<List<Sum>> page(String afterSubject, String afterResource, int limit);

    /** Every sum of these subjects. */
    Uni<List<Sum>> sums(List<String> subjects);

    Uni<Boolean> mentions(String resource);
}
