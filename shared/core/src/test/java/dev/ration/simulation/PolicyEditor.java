package dev.ration.simulation;

import dev.ration.admin.Policies;
import dev.ration.simulation.Model.Written;
import dev.ration.table.Versions;
import dev.ration.terms.Ceiling;
import dev.ration.terms.Period;
import dev.ration.terms.Policy;
import dev.ration.terms.PolicyDraft;
import dev.ration.terms.Resource;
import dev.ration.terms.Scope;
import dev.ration.terms.subject.Subject;
import dev.ration.value.Names;
import io.smallrye.mutiny.Uni;
import java.time.ZoneId;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** The operator who puts and deletes policies. */
final class PolicyEditor {
    private final World world;
    private final Timeline timeline;
    private final Edits edits;
    private final Service onlooker;
    private final long scale;
    private final String day;
    private final boolean fastMail;
    private final Set<Long> limits = new HashSet<>();

    PolicyEditor(World world, Timeline timeline, Edits edits, Service onlooker) {
        this.world = world;
        this.timeline = timeline;
        this.edits = edits;
        this.onlooker = onlooker;
        scale = world.pick(List.of(10L, 25L, 60L));
        day = world.pick(List.of("day", "1d", "month"));
        fastMail = world.chance(0.4);
    }

    boolean hasMonths() {
        return day.equals("month");
    }

    void setUp() {
        putFiles(() -> putMail("user", () -> {}));
    }

    void editOne(Runnable then) {
        switch (world.random.nextInt(7)) {
            case 0, 1, 2 -> putFiles(then);
            case 3 -> putMail("user", then);
            case 4 -> putOrDelete("org", then);
            default -> putOrDelete("user/" + Model.PLAN, then);
        }
    }

    private void putFiles(Runnable then) {
        String window = world.pick(List.of("none", "none", "2m", "hour", "hour"));
        boolean fast = !window.equals("none") && world.chance(0.5);
        put(Model.FILES, "user", new Written(limit(1), window, fast, null, null, null, null, false), then);
    }

    void putOrDelete(String whom, Runnable then) {
        String setting = Model.policy(Model.MAIL, whom);
        Scope scope = scope(Model.MAIL, whom);
        if (timeline.latest(setting) == null || world.chance(0.5)) {
            putMail(whom, then);
        } else {
            edits.change(
                    setting,
                    null,
                    (service, actor) -> service.policies.delete(actor, scope),
                    stored(scope).map(Optional::isEmpty),
                    then);
        }
    }

    private void putMail(String whom, Runnable then) {
        boolean widest = !whom.contains("/") && !whom.contains(":");
        Boolean soft = (widest || world.chance(0.3)) ? (Boolean) world.chance(0.6) : null;
        boolean details = Boolean.TRUE.equals(soft) && world.chance(0.8);
        put(
                Model.MAIL,
                whom,
                new Written(
                        limit(whom.equals("org") ? 2 : 1),
                        day,
                        fastMail,
                        whom.equals("user") || (!widest && world.chance(0.3)) ? world.pick(Model.ZONES) : null,
                        soft,
                        details ? 150 : null,
                        details ? Model.GRACE_MILLIS : null,
                        !widest && world.chance(0.3)),
                then);
    }

    private void put(String resource, String whom, Written written, Runnable then) {
        var given = new Policy.Given(
                written.zone() == null ? null : ZoneId.of(written.zone()),
                written.soft() == null ? null : written.soft() ? Policy.Mode.SOFT : Policy.Mode.HARD,
                written.ceilingPercent() == null ? null : Ceiling.parse(written.ceilingPercent() + "%"),
                written.graceMillis(),
                null);
        var policy = new Policy(scope(resource, whom), written.limit(), given, written.shadow());
        Resource.Counting counting = written.fast() ? Resource.Counting.FAST : Resource.Counting.EXACT;
        var draft = new PolicyDraft(policy, Period.parse(written.window()), counting, null, false, Versions.ANY, "");
        edits.change(
                Model.policy(resource, whom),
                written,
                (service, actor) -> service.policies.put(actor, List.of(draft)),
                stored(policy.scope())
                        .map(found -> found.isPresent() && found.get().limit() == written.limit()),
                then);
    }

    /** No two are the same, so the limit tells one version of a policy from another. */
    private long limit(int times) {
        long limit = times * scale * world.random.nextInt(1, 3);
        while (!limits.add(limit)) {
            limit++;
        }
        return limit;
    }

    private Uni<Optional<Policy>> stored(Scope scope) {
        return Uni.createFrom()
                .deferred(() -> onlooker.policies.list(new Names(List.of(scope.resource())), null, 100))
                .map(found -> found.entries().stream()
                        .map(Policies.Stored::policy)
                        .filter(policy -> policy.scope().equals(scope))
                        .findAny());
    }

    private static Scope scope(String resource, String whom) {
        return whom.contains(":")
                ? new Scope(resource, null, null, new Subject(whom))
                : new Scope(resource, whom.replaceFirst("/.*", ""), whom.contains("/") ? Model.PLAN : null, null);
    }
}
