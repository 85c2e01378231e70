package dev.ration.simulation;

import dev.ration.admin.Policies;
import dev.ration.flow.Time;
import dev.ration.problem.Code;
import dev.ration.simulation.Model.Written;
import dev.ration.table.Versions;
import dev.ration.terms.Ceiling;
import dev.ration.terms.Grant;
import dev.ration.terms.Period;
import dev.ration.terms.Policy;
import dev.ration.terms.PolicyDraft;
import dev.ration.terms.Resource;
import dev.ration.terms.Scope;
import dev.ration.terms.SubjectRecord;
import dev.ration.terms.subject.Profile;
import dev.ration.terms.subject.ProfileEdit;
import dev.ration.terms.subject.Subject;
import dev.ration.value.Names;
import io.smallrye.mutiny.Uni;
import java.time.LocalDate;
import java.time.ZoneId;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What operators do. One edits policies, and another subjects and grants. Each makes one change at a time, and after a
 * failure repeats it or gives up. The next change waits for writes that are still on their way.
 */
final class Admins {
    private final World world;
    private final Timeline timeline;
    private final Requests requests;
    private final Users users;
    private final SystemAuditor auditor;
    private final Service onlooker;
    private final long scale;
    private final String day;
    private final boolean fastMail;
    private final boolean sellsCredits;
    private final Set<Long> limits = new HashSet<>();
    private int changes;
    private int restarts;

    /** @param onlooker a process in calm weather, for finding out what became of a change */
    Admins(World world, Timeline timeline, Requests requests, Users users, SystemAuditor auditor, Service onlooker) {
        this.world = world;
        this.timeline = timeline;
        this.requests = requests;
        this.users = users;
        this.auditor = auditor;
        this.onlooker = onlooker;
        scale = world.pick(List.of(10L, 25L, 60L));
        day = world.pick(List.of("day", "1d", "month"));
        fastMail = world.chance(0.4);
        sellsCredits = world.chance(0.5);
    }

    void setUp() {
        putFiles(() -> putMail("user", () -> {}));
        Model.USERS.forEach(user -> move(user, () -> {}));
    }

    void workUntil(long endMillis) {
        keepOn(endMillis, this::editPolicy);
        keepOn(endMillis, this::editSubject);
    }

    private void keepOn(long endMillis, Consumer<Runnable> change) {
        if (world.nowMillis() < endMillis) {
            world.after(
                    world.random.nextLong(world.pick(List.of(2000L, 45_000L))),
                    () -> change.accept(() -> keepOn(endMillis, change)));
        }
    }

    private void editPolicy(Runnable then) {
        switch (world.random.nextInt(7)) {
            case 0, 1, 2 -> putFiles(then);
            case 3 -> putMail("user", then);
            case 4 -> putOrDelete("org", then);
            default -> putOrDelete("user/" + Model.PLAN, then);
        }
    }

    private void editSubject(Runnable then) {
        String user = world.pick(Model.USERS);
        if (sellsCredits && world.chance(0.4)) {
            String resource = world.pick(Model.RESOURCES);
            auditor.topUps.give(
                    world.chance(0.7) ? user : world.pick(Model.ORGS),
                    resource,
                    () -> users.spendHeavily(user, resource),
                    then);
            return;
        }
        switch (world.random.nextInt(day.equals("month") ? 13 : 9)) {
            case 9, 10, 11, 12 -> restart(user, then);
            case 0, 1 -> move(user, then);
            case 2, 3 -> changePlan(world.chance(0.7) ? world.pick(Model.ORGS) : user, then);
            case 4, 5 -> putOrDelete(user, then);
            case 6, 7 -> grantOrRevoke(user, then);
            default -> users.pause(user, () -> afterLateWrites(() -> deleteAndMakeAgain(user, then)));
        }
    }

    private void putFiles(Runnable then) {
        String window = world.pick(List.of("none", "none", "2m", "hour", "hour"));
        boolean fast = !window.equals("none") && world.chance(0.5);
        put(Model.FILES, "user", new Written(limit(1), window, fast, null, null, null, null, false), then);
    }

    private void putOrDelete(String whom, Runnable then) {
        String setting = Model.policy(Model.MAIL, whom);
        Scope scope = scope(Model.MAIL, whom);
        if (timeline.latest(setting) == null || world.chance(0.5)) {
            putMail(whom, then);
        } else {
            change(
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
        change(
                Model.policy(resource, whom),
                written,
                (service, actor) -> service.policies.put(actor, List.of(draft)),
                stored(policy.scope())
                        .map(found -> found.isPresent() && found.get().limit() == written.limit()),
                then);
    }

    private void move(String user, Runnable then) {
        String org = world.pick(Model.ORGS);
        change(
                Model.parent(user),
                org,
                editing(user, org, null, Profile.PARENT),
                profile(user).map(found -> new Subject(org).equals(found.parent())),
                then);
    }

    private void changePlan(String subject, Runnable then) {
        String plan = timeline.latest(Model.plan(subject)) == null ? Model.PLAN : null;
        change(
                Model.plan(subject),
                plan,
                editing(subject, null, plan, "plan"),
                profile(subject).map(found -> Objects.equals(plan, found.plan())),
                then);
    }

    /** Each has an anchor of its own, on a day that no run reaches. One that is made is sent once more. */
    private void restart(String user, Runnable then) {
        LocalDate anchor = LocalDate.of(2000 + restarts++, 1, 20);
        var edit = new ProfileEdit(
                new Profile(new Subject(user), null, null, null, anchor, 0, 0), Set.of("anchor", ProfileEdit.RESTART));
        BiFunction<Service, String, Uni<?>> request = (service, actor) -> service.subjects.put(actor, List.of(edit));
        Runnable made = auditor.months.restarting(user);
        String setting = "anchor " + user;
        change(setting, anchor, request, profile(user).map(found -> anchor.equals(found.anchor())), () -> {
            if (anchor.equals(timeline.latest(setting))) {
                made.run();
                change(setting, anchor, request, Uni.createFrom().item(true), then);
            } else {
                then.run();
            }
        });
    }

    private void grantOrRevoke(String user, Runnable then) {
        var subject = new Subject(user);
        String id = world.pick(List.of("g" + changes, "lasting"));
        String setting = Model.grants(user) + id;
        Uni<Optional<Grant>> stored = subjectRecord(user)
                .map(found -> found.grants().stream()
                        .filter(grant -> grant.id().equals(id))
                        .findAny());
        long until = world.nowMillis() + (id.equals("lasting") ? Time.DAY : Time.MINUTE);
        if (timeline.latest(setting) != null) {
            change(
                    setting,
                    null,
                    (service, actor) -> service.grants.revoke(actor, id, subject, Names.ALL),
                    stored.map(grant -> grant.orElseThrow().validUntilMillis() < until - Time.HOUR),
                    then);
        } else if (timeline.settings(setting).isEmpty()) {
            var grant = new Grant(id, subject, Model.MAIL, 7, until, "test");
            change(
                    setting,
                    new Model.Granted(7, until),
                    (service, actor) -> service.grants.give(actor, grant, id),
                    stored.map(Optional::isPresent),
                    then);
        } else {
            then.run();
        }
    }

    /** The user only checks meanwhile, so that caches stay warm and each charge is before the deletion or after it. */
    private void deleteAndMakeAgain(String user, Runnable then) {
        List<Timeline.Version> gone = Stream.concat(
                        Stream.of(Model.parent(user), Model.plan(user), Model.policy(Model.MAIL, user)),
                        timeline.settings(Model.grants(user)).stream())
                .map(setting -> timeline.begin(setting, null, true))
                .toList();
        String actor = "admin" + changes++;
        auditor.deleting(user);
        users.checkOften(user);
        requests.send(
                "delete " + user,
                Set.of(),
                service -> service.erasure.delete(actor, new Subject(user), true),
                answer -> {
                    gone.forEach(version -> version.certainAt = world.nowMillis());
                    auditor.changed(actor, "the deletion of " + user);
                    afterLateWrites(() -> adopt(user, then));
                });
    }

    private void adopt(String user, Runnable then) {
        move(user, () -> {
            if (timeline.latest(Model.parent(user)) == null) {
                adopt(user, then);
            } else {
                users.resume(user);
                then.run();
            }
        });
    }

    /** @param tookEffect finds out what became of a change that has no answer */
    private void change(
            String setting,
            @Nullable Object value,
            BiFunction<Service, String, Uni<?>> request,
            Uni<Boolean> tookEffect,
            Runnable then) {
        boolean different = !Objects.equals(value, timeline.latest(setting));
        Timeline.Version version = timeline.begin(setting, value, false);
        String actor = "admin" + changes++;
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

    private void afterLateWrites(Runnable action) {
        world.after(world.untilLandedMillis(), action);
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

    private Uni<Profile> profile(String subject) {
        return subjectRecord(subject).map(SubjectRecord::profile);
    }

    private Uni<SubjectRecord> subjectRecord(String subject) {
        return Uni.createFrom().deferred(() -> onlooker.node.termsCache.subjectRecord(new Subject(subject), 0));
    }

    private static BiFunction<Service, String, Uni<?>> editing(
            String subject, @Nullable String parent, @Nullable String plan, String field) {
        var values =
                new Profile(new Subject(subject), parent == null ? null : new Subject(parent), plan, null, null, 0, 0);
        return (service, actor) -> service.subjects.put(actor, List.of(new ProfileEdit(values, Set.of(field))));
    }

    private static Scope scope(String resource, String whom) {
        return whom.contains(":")
                ? new Scope(resource, null, null, new Subject(whom))
                : new Scope(resource, whom.replaceFirst("/.*", ""), whom.contains("/") ? Model.PLAN : null, null);
    }
}
