package dev.ration.simulation;

import dev.ration.problem.Code;
import io.smallrye.mutiny.Uni;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Makes an operator's changes, and tells the model what became of each. After a failure it repeats one or gives up. */
final class Edits {
    private final World world;
    private final Timeline timeline;
    private final Requests requests;
    private final SystemAuditor auditor;
    private int begun;

    Edits(World world, Timeline timeline, Requests requests, SystemAuditor auditor) {
        this.world = world;
        this.timeline = timeline;
        this.requests = requests;
        this.auditor = auditor;
    }

    int begun() {
        return begun;
    }

    /** Each change has its own, by which the audit is searched. */
    String nextActor() {
        return "admin" + begun++;
    }

    /** @param tookEffect finds out what became of a change that has no answer */
    void change(
            String setting,
            @Nullable Object value,
            BiFunction<Service, String, Uni<?>> request,
            Uni<Boolean> tookEffect,
            Runnable then) {
        boolean different = !Objects.equals(value, timeline.latest(setting));
        Timeline.Version version = timeline.begin(setting, value, false);
        String actor = nextActor();
        Consumer<Boolean> conclude = made -> {
            // A revocation writes its own process's time into the grant.
            version.certainAt = world.nowMillis()
                    + (setting.startsWith("grant") && value == null ? 2 * Weather.MOST_SKEW_MILLIS : 0);
            if (!made) {
                timeline.withdraw(version);
            } else if (different) {
                auditor.changed(actor, setting + " = " + value);
            }
            afterLateWrites(then);
        };
        requests.send(
                actor + ": " + setting + " = " + value,
                world.pick(List.of(1, 100)),
                Set.of(Code.HOLDS_OPEN, Code.HAS_CREDITS, Code.NO_POLICY, Code.INVALID),
                service -> request.apply(service, actor).replaceWithVoid(),
                answer -> {
                    if (!answer.givenUp() && answer.problem() == null) {
                        conclude.accept(true);
                    } else {
                        afterLateWrites(() ->
                                tookEffect.subscribe().with(made -> world.after(0, () -> conclude.accept(made))));
                    }
                });
    }

    void afterLateWrites(Runnable action) {
        world.after(world.untilLandedMillis(), action);
    }
}
