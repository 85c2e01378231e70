package dev.ration.wiring;

import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.JavaCodeUnit;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import dev.ration.redis.Redis;
import dev.ration.table.Schema;
import dev.ration.table.Table;
import dev.ration.wire.Access;
import dev.ration.wire.Operation;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * Follows every call in the compiled code from an operation to the stores, so that a path which only a race or a crash
 * takes is held against the role too. It cannot follow a lambda that was stored at start-up, as the erasers are.
 */
class AccessTest {
    private static final JavaClasses CODE = new ClassFileImporter()
            .withImportOption(location -> !location.contains("/test") && !location.contains("-tests.jar"))
            .importPackages("dev.ration");
    private static final String REDIS = "Redis";
    private static final String DUE = "Query of the index";
    private static final Map<String, String> ACTIONS = Map.of(
            "get", "BatchGetItem",
            "update", "UpdateItem",
            "delete", "DeleteItem",
            "query", "Query",
            "due", DUE,
            "scan", "Scan");

    @ParameterizedTest
    @EnumSource(value = Operation.class, mode = EnumSource.Mode.EXCLUDE, names = "ADMIN")
    void noPathOfAnOperationNeedsMoreThanItsRole(Operation operation) {
        Map<String, String> needs = needs(entries(operation));
        assertThat(needs).isNotEmpty();

        needs.keySet().removeIf(need -> allows(Access.of(operation), need));

        assertThat(needs).isEmpty();
    }

    @Test
    void theAdminFunctionMayDoAllThatAStoreOffers() {
        assertThat(Stream.concat(ACTIONS.values().stream(), Stream.of(REDIS)))
                .allMatch(need -> allows(Access.of(Operation.ADMIN), need));
    }

    @Test
    void thePathsLeadThroughLambdasAndInterfacesToRareCalls() {
        assertThat(needs(entries(Operation.EXPIRE))).containsKeys("DeleteItem", DUE);
        assertThat(needs(entries(Operation.RATE_LIMIT))).containsKey(REDIS);
    }

    private static List<String> entries(Operation operation) {
        return switch (operation) {
            case RESERVE, COMMIT, RELEASE, EXTEND -> List.of("ReservationRoutes." + operation.keyword());
            case CHECK, CONSUME, FREE, TRANSFER, EVENTS ->
                List.of(operation.name().charAt(0) + operation.keyword().substring(1) + ".*");
            case USAGE ->
                List.of(
                        "Usage.*",
                        "UsageHistory.*",
                        "ReservationRoutes.find",
                        "ReservationRoutes.listOpen",
                        "NotificationRoutes.list");
            case RATE_LIMIT -> List.of("RateLimit.*", "RateReserve.*", "ForwardAuth.*");
            case AGGREGATE -> List.of("Intake.*");
            case FLUSH -> List.of("Flush.run", "ChangedSets.*");
            case EXPIRE -> List.of("ExpireJob.run");
            case ROLLOVER -> List.of("Rollover.run");
            case RECONCILE -> List.of("ReconcileJob.run");
            case NOTIFY -> List.of("NotifyJob.run");
            case ADMIN -> throw new IllegalArgumentException("It may do everything");
        };
    }

    private static boolean allows(Access access, String need) {
        return switch (need) {
            case REDIS -> access.redis();
            case DUE -> access.allows("Query", Schema.DUE_INDEX);
            default -> access.allows(need, null);
        };
    }

    /** Each thing that is needed, with the shortest way to it. */
    private static Map<String, String> needs(List<String> entries) {
        Map<JavaCodeUnit, String> ways = new HashMap<>();
        entries.forEach(
                entry -> assertThat(named(entry)).as(entry).isNotEmpty().allSatisfy(unit -> ways.put(unit, entry)));
        Deque<JavaCodeUnit> open = new ArrayDeque<>(ways.keySet());
        Map<String, String> needs = new TreeMap<>();
        while (!open.isEmpty()) {
            JavaCodeUnit unit = open.poll();
            if (unit.getOwner().isAssignableTo(Table.class) && ACTIONS.containsKey(unit.getName())) {
                needs.putIfAbsent(ACTIONS.get(unit.getName()), ways.get(unit));
            } else if (unit.getOwner().isEquivalentTo(Redis.class)
                    && unit.getName().equals("onLoop")) {
                needs.putIfAbsent(REDIS, ways.get(unit));
            } else {
                called(unit)
                        .filter(next -> ways.putIfAbsent(next, ways.get(unit) + " > " + name(next)) == null)
                        .forEach(open::add);
            }
        }
        return needs;
    }

    private static List<? extends JavaCodeUnit> named(String entry) {
        return CODE.stream()
                .flatMap(type -> type.getMethods().stream())
                .filter(method -> entry.equals(name(method))
                        || entry.equals(method.getOwner().getSimpleName() + ".*"))
                .toList();
    }

    /** A lambda's calls count as its method's, and a call may reach any method that overrides its target. */
    private static Stream<JavaCodeUnit> called(JavaCodeUnit unit) {
        return Stream.concat(unit.getCallsFromSelf().stream(), unit.getCodeUnitReferencesFromSelf().stream())
                .map(call -> call.getTarget())
                .filter(target -> target.getOwner().getPackageName().startsWith("dev.ration"))
                .flatMap(target -> Stream.<JavaCodeUnit>concat(
                        target.resolveMember().stream(),
                        target.getOwner().getAllSubclasses().stream()
                                // Only flush hands these shards to the workers that all jobs use.
                                .filter(type -> !type.getSimpleName().equals("ChangedSets"))
                                .map(JavaClass::getMethods)
                                .flatMap(methods -> methods.stream())
                                .filter(method -> method.getName().equals(target.getName()))));
    }

    private static String name(JavaCodeUnit unit) {
        return unit.getOwner().getSimpleName() + "." + unit.getName();
    }
}
