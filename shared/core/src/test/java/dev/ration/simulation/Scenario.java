package dev.ration.simulation;

import dev.ration.flow.Time;
import dev.ration.quota.account.AccountKey;
import dev.ration.quota.exact.lanes.LaneShape;
import dev.ration.table.Key;
import dev.ration.table.MemoryTable;
import dev.ration.table.Table;
import dev.ration.table.TableKeys;
import dev.ration.table.Update;
import dev.ration.terms.Ceiling;
import dev.ration.terms.Credit;
import dev.ration.terms.Period;
import dev.ration.terms.Policy;
import dev.ration.terms.Resource;
import dev.ration.terms.Scope;
import dev.ration.terms.subject.Profile;
import dev.ration.terms.subject.Subject;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * The set-up of one run: two organisations, a team in one of them, four users, and two resources.
 *
 * @param strict whether the run leaves out all that may rightly pass a limit: force, events, corrections and moves
 * @param credits none, or those of a run in which callers spend them
 * @param orderly whether they only consume, in calm weather, so that the order of spending shows at rest
 */
record Scenario(
        Weather weather,
        LaneShape shape,
        boolean strict,
        Map<String, Long> limits,
        int callers,
        List<Credit> credits,
        boolean orderly) {
    /** Has a window, and a soft limit with a ceiling of 150%. */
    static final String TOKENS = "tokens";

    static final List<String> RESOURCES = List.of("bytes", "files");
    static final List<Subject> USERS =
            Stream.of("user:a", "user:b", "user:c").map(Subject::new).toList();
    /** The one who moves in a run with credits. */
    static final Subject MOVER = USERS.get(1);

    static final Subject NEWCOMER = new Subject("user:d");
    static final Subject TEAM = new Subject("team:t");
    static final Subject NORTH = new Subject("org:north");
    static final Subject SOUTH = new Subject("org:south");
    static final List<Subject> SUBJECTS = Stream.concat(USERS.stream(), Stream.of(NEWCOMER, TEAM, NORTH, SOUTH))
            .toList();

    static Scenario draw(World world) {
        long scale = world.pick(List.of(15L, 40L, 400L));
        List<Credit> credits = new ArrayList<>();
        for (int i = world.chance(0.4) ? world.random.nextInt(2, 9) : 0; i > 0; i--) {
            long validUntil =
                    world.chance(0.5) ? Time.NEVER : world.nowMillis() + world.pick(List.of(3000L, 3000L, Time.HOUR));
            credits.add(new Credit(
                    "c" + i,
                    world.pick(List.of(USERS.get(0), USERS.get(0), USERS.get(1), NORTH)),
                    TOKENS,
                    world.random.nextLong(1, 25),
                    validUntil,
                    "test",
                    "a" + i,
                    i,
                    0,
                    25));
        }
        boolean orderly = !credits.isEmpty() && world.chance(0.15);
        return new Scenario(
                orderly ? Weather.CALM : Weather.draw(world),
                world.chance(0.6) ? Node.TINY_LANES : LaneShape.of(Table.Limits.DYNAMODB),
                world.chance(0.4),
                Map.of("user", scale, "team", scale * 3 / 2, "org", scale * 2),
                world.random.nextInt(3, 15),
                credits,
                orderly);
    }

    long limit(Subject subject) {
        return limits.get(subject.type());
    }

    /** Small, so that most runs go past it. */
    long allowance(Subject subject) {
        return subject.type().equals("user") ? 6 : subject.type().equals("team") ? 60 : 20;
    }

    void store(MemoryTable table) {
        var tokens = new Resource(TOKENS, Period.parse("2m"), Resource.Counting.EXACT, Resource.Unit.COUNT);
        table.apply(new Update(TableKeys.resource(TOKENS)).setAll(tokens.fields()));
        for (Subject subject : List.of(USERS.get(0), TEAM, NORTH)) {
            var policy = new Policy(
                    new Scope(TOKENS, subject.type(), null, null),
                    allowance(subject),
                    new Policy.Given(null, Policy.Mode.SOFT, Ceiling.parse("150%"), Time.DAY, null),
                    false);
            table.apply(new Update(policy.scope().key()).setAll(policy.fields()));
        }
        for (Credit credit : credits) {
            table.apply(credit.writing());
            table.apply(new Update(AccountKey.of(credit).key()).set("open", true));
        }
        for (String name : RESOURCES) {
            var resource = new Resource(name, Period.NONE, Resource.Counting.EXACT, Resource.Unit.COUNT);
            table.apply(new Update(TableKeys.resource(resource.name())).setAll(resource.fields()));
            limits.forEach((type, limit) -> {
                var policy = new Policy(
                        new Scope(name, type, null, null),
                        limit,
                        new Policy.Given(null, null, null, Time.DAY, null),
                        false);
                table.apply(new Update(policy.scope().key()).setAll(policy.fields()));
            });
        }
        Map.of(USERS.get(0), TEAM, USERS.get(1), NORTH, TEAM, NORTH).forEach((child, parent) -> {
            table.apply(new Update(Profile.key(child)).set(Profile.PARENT, parent.name()));
            table.apply(new Update(new Key("children#" + parent, "child#" + child)));
        });
    }
}
