package dev.ration.simulation;

import dev.ration.admin.Credits;
import dev.ration.flow.Time;
import dev.ration.problem.Code;
import dev.ration.table.Item;
import dev.ration.table.Key;
import dev.ration.table.MemoryTable;
import dev.ration.terms.subject.Subject;
import dev.ration.value.Names;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** Gives and voids credits while everything else goes on, and at rest accounts for all that they paid. */
final class TopUps {
    private final World world;
    private final Requests requests;
    private final SystemAuditor auditor;
    private final MemoryTable table;
    private final List<Credits.Order> orders = new ArrayList<>();
    private final Set<Credits.Order> given = new HashSet<>();
    private final Set<Credits.Order> voided = new HashSet<>();
    private final Set<String> deleted = new HashSet<>();

    TopUps(World world, Requests requests, SystemAuditor auditor, MemoryTable table) {
        this.world = world;
        this.requests = requests;
        this.auditor = auditor;
        this.table = table;
    }

    /** The most that credits can have paid for a subject. */
    long most(String subject, String resource) {
        return orders.stream()
                .filter(order -> order.subject().name().equals(subject)
                        && order.resource().equals(resource))
                .mapToLong(Credits.Order::amount)
                .sum();
    }

    void deleting(String user) {
        deleted.add(user);
    }

    /** A credit of {@link Model#FILES} mostly ends soon, since it stops that resource from being redefined. */
    void give(String subject, String resource, Runnable onceGiven, Runnable then) {
        String id = "credit" + orders.size();
        long until = world.chance(resource.equals(Model.FILES) ? 0.85 : 0.4)
                ? world.nowMillis() + 45 * Time.SECOND
                : Time.NEVER;
        var order =
                new Credits.Order(id, new Subject(subject), resource, world.random.nextLong(1, 20), until, id, "test");
        orders.add(order);
        requests.send(
                "give " + order,
                world.pick(List.of(1, 100)),
                Set.of(Code.NOT_EXACT, Code.NEEDS_WINDOW, Code.NOT_LIMITED, Code.NO_POLICY, Code.INVALID),
                service -> service.credits.give("giver of " + id, order),
                answer -> {
                    if (answer.value() != null) {
                        given.add(order);
                        onceGiven.run();
                        auditor.changed("giver of " + id, order.toString());
                        if (world.chance(0.3)) {
                            world.after(world.random.nextLong(Time.MINUTE), () -> end(order));
                        }
                    }
                    world.after(world.untilLandedMillis(), then);
                });
    }

    private void end(Credits.Order order) {
        requests.send(
                "void " + order,
                Set.of(Code.NO_CREDIT),
                service -> service.credits.end("support", order.subject(), order.id(), Names.ALL),
                answer -> voided.add(order));
    }

    void checkAtRest() {
        for (Credits.Order order : orders) {
            Item credit = table.item(new Key("subject#" + order.subject(), "credit#" + order.id()));
            auditor.check(
                    credit.exists()
                            || !given.contains(order)
                            || deleted.contains(order.subject().name()),
                    () -> "A credit was lost: " + order);
            if (credit.exists()) {
                checkCredit(
                        order, new Key("credits#" + order.subject(), order.resource() + "#" + credit.text("account")));
            }
        }
        for (String subject :
                Stream.concat(Model.USERS.stream(), Model.ORGS.stream()).toList()) {
            for (String resource : Model.RESOURCES) {
                long paid = sum("credits#" + subject, resource, "used");
                long shown = sum("account#" + subject, resource, "fromCredit");
                auditor.check(
                        paid == shown
                                && paid == sum("credits#" + subject, resource, "total")
                                && sum("account#" + subject, resource, "creditReserved") == 0,
                        () -> "The credits of " + subject + " paid " + paid + " of " + resource
                                + ", and its windows show " + shown);
            }
        }
    }

    private void checkCredit(Credits.Order order, Key account) {
        long used = sum(account, "used");
        auditor.check(
                used >= 0 && used <= order.amount(),
                () -> "A credit was spent more than once: " + used + " of " + order);
        boolean live = used < order.amount()
                && order.validUntilMillis() > world.nowMillis()
                && table.item(account).has("open");
        auditor.check(!live || !voided.contains(order), () -> "A voided credit is alive: " + order);
        Item resource = table.item(new Key("policies", "resource#" + order.resource()));
        auditor.check(
                !live
                        || (resource.text("counting").equals("exact")
                                && !resource.text("window").equals("none")),
                () -> "A credit cannot be spent: " + order + " of " + resource);
    }

    private long sum(String partition, String resource, String name) {
        return table.items().stream()
                .map(Item::key)
                .filter(key -> key.partition().equals(partition) && key.sort().startsWith(resource + "#"))
                .mapToLong(key -> sum(key, name))
                .sum();
    }

    private long sum(Key account, String name) {
        return Auditor.items(table, account).stream()
                .mapToLong(item -> item.number(name))
                .sum();
    }
}
