package dev.ration.simulation;

import dev.ration.flow.Time;
import dev.ration.terms.Grant;
import dev.ration.terms.SubjectRecord;
import dev.ration.terms.subject.Profile;
import dev.ration.terms.subject.ProfileEdit;
import dev.ration.terms.subject.Subject;
import dev.ration.value.Names;
import io.smallrye.mutiny.Uni;
import java.time.LocalDate;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What operators do. One edits policies, and another subjects and grants. Each makes one change at a time, and the
 * next waits for writes that are still on their way.
 */
final class Admins {
    private final World world;
    private final Timeline timeline;
    private final Requests requests;
    private final Users users;
    private final SystemAuditor auditor;
    private final Service onlooker;
    private final Edits edits;
    private final PolicyEditor policies;
    private final boolean sellsCredits;
    private int restarts;

    /** @param onlooker a process in calm weather, for finding out what became of a change */
    Admins(World world, Timeline timeline, Requests requests, Users users, SystemAuditor auditor, Service onlooker) {
        this.world = world;
        this.timeline = timeline;
        this.requests = requests;
        this.users = users;
        this.auditor = auditor;
        this.onlooker = onlooker;
        edits = new Edits(world, timeline, requests, auditor);
        policies = new PolicyEditor(world, timeline, edits, onlooker);
        sellsCredits = world.chance(0.5);
    }

    void setUp() {
        policies.setUp();
        Model.USERS.forEach(user -> move(user, () -> {}));
    }

    void workUntil(long endMillis) {
        keepOn(endMillis, policies::editOne);
        keepOn(endMillis, this::editSubject);
    }

    private void keepOn(long endMillis, Consumer<Runnable> change) {
        if (world.nowMillis() < endMillis) {
            world.after(
                    world.random.nextLong(world.pick(List.of(2000L, 45_000L))),
                    () -> change.accept(() -> keepOn(endMillis, change)));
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
        switch (world.random.nextInt(policies.hasMonths() ? 13 : 9)) {
            case 9, 10, 11, 12 -> restart(user, then);
            case 0, 1 -> move(user, then);
            case 2, 3 -> changePlan(world.chance(0.7) ? world.pick(Model.ORGS) : user, then);
            case 4, 5 -> policies.putOrDelete(user, then);
            case 6, 7 -> grantOrRevoke(user, then);
            default -> users.pause(user, () -> edits.afterLateWrites(() -> deleteAndMakeAgain(user, then)));
        }
    }

    private void move(String user, Runnable then) {
        String org = world.pick(Model.ORGS);
        edits.change(
                Model.parent(user),
                org,
                editing(user, org, null, Profile.PARENT),
                profile(user).map(found -> new Subject(org).equals(found.parent())),
                then);
    }

    private void changePlan(String subject, Runnable then) {
        String plan = timeline.latest(Model.plan(subject)) == null ? Model.PLAN : null;
        edits.change(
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
        edits.change(setting, anchor, request, profile(user).map(found -> anchor.equals(found.anchor())), () -> {
            if (anchor.equals(timeline.latest(setting))) {
                made.run();
                edits.change(setting, anchor, request, Uni.createFrom().item(true), then);
            } else {
                then.run();
            }
        });
    }

    private void grantOrRevoke(String user, Runnable then) {
        var subject = new Subject(user);
        String id = world.pick(List.of("g" + edits.begun(), "lasting"));
        String setting = Model.grants(user) + id;
        Uni<Optional<Grant>> stored = subjectRecord(user)
                .map(found -> found.grants().stream()
                        .filter(grant -> grant.id().equals(id))
                        .findAny());
        long until = world.nowMillis() + (id.equals("lasting") ? Time.DAY : Time.MINUTE);
        if (timeline.latest(setting) != null) {
            edits.change(
                    setting,
                    null,
                    (service, actor) -> service.grants.revoke(actor, id, subject, Names.ALL),
                    stored.map(grant -> grant.orElseThrow().validUntilMillis() < until - Time.HOUR),
                    then);
        } else if (timeline.settings(setting).isEmpty()) {
            var grant = new Grant(id, subject, Model.MAIL, 7, until, "test");
            edits.change(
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
        String actor = edits.nextActor();
        auditor.deleting(user);
        users.checkOften(user);
        requests.send(
                "delete " + user,
                Set.of(),
                service -> service.erasure.delete(actor, new Subject(user), true),
                answer -> {
                    gone.forEach(version -> version.certainAt = world.nowMillis());
                    auditor.changed(actor, "the deletion of " + user);
                    edits.afterLateWrites(() -> adopt(user, then));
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
}
