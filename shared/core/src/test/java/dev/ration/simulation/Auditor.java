package dev.ration.simulation;

import dev.ration.quota.Demand;
import dev.ration.table.Item;
import dev.ration.table.Key;
import dev.ration.table.MemoryTable;
import dev.ration.terms.subject.Profile;
import dev.ration.terms.subject.Subject;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;

/**
 * A model of what must be true, which shares no logic with the ledger. It knows what callers asked for and were told,
 * and reads the table's items raw. Any disagreement is an {@link AssertionError}.
 */
final class Auditor {
    /** What the key of every transfer starts with. */
    static final String TRANSFER = "transfer-";

    final CreditAuditor credits;

    private final MemoryTable table;
    private final Scenario scenario;
    private final Map<String, Long> told = new HashMap<>();
    private final Map<String, Long> askedToFree = new HashMap<>();
    private final List<String> faults = new ArrayList<>();

    Auditor(MemoryTable table, Scenario scenario) {
        this.table = table;
        this.scenario = scenario;
        this.credits = new CreditAuditor(table, scenario, this);
    }

    /** A caller has its final answer: this much was charged, once. */
    void charged(Subject subject, List<Demand.Line> lines) {
        lines.forEach(line -> told.merge(subject + " " + line.resource(), line.amount(), Long::sum));
    }

    void freed(Demand demand) {
        demand.lines()
                .forEach(line -> askedToFree.merge(demand.subject() + " " + line.resource(), line.amount(), Long::sum));
    }

    /** Where nobody moves, it is known which ancestors the two sides share. */
    void refusedTransfer(Subject sender, Subject refuser) {
        for (Subject level = sender; scenario.strict() && level != null; level = parent(level)) {
            check(!level.equals(refuser), () -> refuser + " refused a transfer from " + sender + ", which it contains");
        }
    }

    void check(boolean holds, Supplier<String> fault) {
        if (!holds) {
            faults.add(fault.get());
        }
    }

    /** After every write to an account or a lane. */
    void checkLimits() {
        for (Subject subject : scenario.strict() ? Scenario.SUBJECTS : List.<Subject>of()) {
            for (String resource : Scenario.RESOURCES) {
                long total = sum(subject, resource, "total");
                check(
                        total <= scenario.limit(subject),
                        () -> subject + " holds and uses " + total + " of " + resource + ", over its limit");
            }
        }
    }

    /** Once every caller has its answer and the sweeper has been. */
    void checkAtRest() {
        credits.checkAtRest();
        for (String resource : scenario.credits().isEmpty() ? Scenario.RESOURCES : List.of(Scenario.TOKENS)) {
            Map<Subject, Long> expected = new HashMap<>();
            for (Subject subject : Scenario.SUBJECTS) {
                long own = ownShare(subject, resource);
                check(
                        own >= 0 && own == sum(subject, resource, "own"),
                        () -> subject + " should own " + own + " of " + resource + ", and owns "
                                + sum(subject, resource, "own"));
                if (resource.equals(Scenario.TOKENS)
                        && table.item(Profile.key(subject)).has(Profile.GENERATION)) {
                    // A window's usage stays where it was charged.
                    expected.merge(subject, own, Long::sum);
                    List.of(Scenario.NORTH, Scenario.SOUTH)
                            .forEach(parent -> expected.merge(parent, credits.chargedByMover(parent), Long::sum));
                    continue;
                }
                int depth = 0;
                for (Subject level = subject; level != null && depth++ < 9; level = parent(level)) {
                    expected.merge(level, own, Long::sum);
                }
                check(depth <= Profile.DEEPEST, () -> subject + " is too deep, or in a cycle");
            }
            expected.forEach((subject, used) -> check(
                    used == sum(subject, resource, "used") + sum(subject, resource, "fromCredit")
                            && sum(subject, resource, "used") == sum(subject, resource, "total")
                            && sum(subject, resource, "creditReserved") == 0,
                    () -> subject + " should use " + used + " of " + resource + ": " + items(subject, resource)));
        }
        for (Item item : table.items()) {
            check(
                    item.values().keySet().stream().noneMatch(name -> name.matches("[+!^].*|move\\..*|notice\\..*")),
                    () -> "Work is left in " + item);
        }
        if (!faults.isEmpty()) {
            throw new AssertionError(faults.get(0));
        }
    }

    /** Frees and corrections learn their real amounts inside the ledger, so those come from their records. */
    private long ownShare(Subject subject, String resource) {
        long freed = 0;
        long corrected = 0;
        for (Item record : table.items()) {
            if (!record.has("holds")
                    || !record.has("subject")
                    || record.text("id").startsWith(TRANSFER)) {
                continue;
            }
            for (String line : record.text("holds").lines().toList()) {
                String[] hold = line.split("[\t ]", -1);
                long amount = Long.parseLong(hold[6], 36);
                if (hold[0].equals(subject.name()) && hold[1].equals(resource) && hold[9].contains("o")) {
                    corrected += hold[9].contains("c") ? amount : 0;
                    freed -= !hold[9].contains("c") && amount < 0 ? amount : 0;
                }
            }
        }
        long asked = askedToFree.getOrDefault(subject + " " + resource, 0L);
        check(freed <= asked, () -> subject + " was freed of more " + resource + " than callers asked");
        return told.getOrDefault(subject + " " + resource, 0L) + corrected - freed;
    }

    private Subject parent(Subject subject) {
        String parent = table.item(Profile.key(subject)).optionalText("parent");
        return parent == null ? null : new Subject(parent);
    }

    private long sum(Subject subject, String resource, String name) {
        return items(subject, resource).stream()
                .mapToLong(item -> item.number(name))
                .sum();
    }

    private List<Item> items(Subject subject, String resource) {
        if (resource.equals(Scenario.TOKENS)) {
            return credits.windows(subject).stream()
                    .flatMap(window -> items(table, window).stream())
                    .toList();
        }
        return items(table, new Key("account#" + subject, resource + "#"));
    }

    /** An account's own item and its lanes. */
    static List<Item> items(MemoryTable table, Key account) {
        Item main = table.item(account);
        List<Item> items = new ArrayList<>(List.of(main));
        for (int i = 0;
                main.has("lanes.series") && i < main.text("lanes.lentTo").length();
                i++) {
            items.add(table.item(Key.alone("lane#" + main.text("lanes.series") + "." + i)));
        }
        return items;
    }
}
