package dev.ration.simulation;

import dev.ration.flow.Time;
import dev.ration.quota.Demand;
import dev.ration.quota.Standing;
import dev.ration.table.Item;
import dev.ration.table.Key;
import dev.ration.table.MemoryTable;
import dev.ration.terms.Window;
import dev.ration.value.Texts;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** The model's books: what callers asked for and were told. At rest they are held against the table's items, read raw. */
final class Charges {
    private final MemoryTable table;
    private final List<Charge> all = new ArrayList<>();

    /** By resource: the levels that deletions took off organisations. */
    private final Map<String, Long> takenOff = new HashMap<>();

    enum Fate {
        /** It may be charged or not. */
        OPEN,
        CHARGED,
        FREE
    }

    static final class Charge {
        final String user;
        final String resource;
        final long amount;
        final long startedAt;

        /** Empty where no answer shows which accounts were charged. */
        List<Key> accounts = List.of();

        Fate fate = Fate.OPEN;
        long endedAt = Time.NEVER;
        boolean fast;
        boolean erased;
        boolean transfer;

        private Charge(Demand demand, long startedAt) {
            this.user = demand.subject().name();
            this.resource = demand.lines().get(0).resource();
            this.amount = demand.lines().get(0).amount();
            this.startedAt = startedAt;
        }

        void place(List<Standing> standings) {
            accounts = standings.stream().map(Charges::account).toList();
            fast = standings.get(0).terms().resource().isFast();
        }

        /** Makes it one side of a transfer. */
        void transferred() {
            accounts = List.of(new Key("account#" + user, resource + "#"));
            transfer = true;
        }

        void end(Fate ending, long nowMillis) {
            fate = ending;
            endedAt = nowMillis;
        }

        /** A deletion erases the user's accounts, and leaves what it used in its organisation's windows. */
        boolean isOn(Key account) {
            return accounts.indexOf(account) >= (erased ? 1 : 0);
        }
    }

    Charges(MemoryTable table) {
        this.table = table;
    }

    static Key account(Standing standing) {
        Window window = standing.terms().window();
        return new Key(
                "account#" + standing.terms().subject(),
                standing.terms().resource().name() + "#" + (window.ends() ? Texts.sortable(window.startMillis()) : ""));
    }

    /** Whether moves change the account, as they do an organisation's level. */
    static boolean isMoved(Key account) {
        return account.partition().startsWith("account#org") && account.sort().endsWith("#");
    }

    Charge begin(Demand demand, long nowMillis) {
        var charge = new Charge(demand, nowMillis);
        all.add(charge);
        return charge;
    }

    Stream<Charge> stream() {
        return all.stream();
    }

    /** The least that these charges can have come to. */
    long charged(Predicate<Charge> which) {
        return sum(which.and(charge -> charge.amount < 0 ? charge.fate != Fate.FREE : charge.fate == Fate.CHARGED));
    }

    private long most(Predicate<Charge> which) {
        return sum(which.and(charge -> charge.amount > 0 ? charge.fate != Fate.FREE : charge.fate == Fate.CHARGED));
    }

    void erase(String user) {
        all.stream().filter(charge -> charge.user.equals(user)).forEach(charge -> charge.erased = true);
        Model.RESOURCES.forEach(resource -> takenOff.merge(resource, level(user, resource), Long::sum));
    }

    void audit(Timeline timeline, List<String> faults) {
        for (String resource : Model.RESOURCES) {
            Predicate<Charge> its = charge -> charge.resource.equals(resource);
            for (String user : Model.USERS) {
                compare(
                        user + " in all of " + resource,
                        used(user, resource),
                        its.and(charge -> charge.user.equals(user) && !charge.erased),
                        faults);
            }
            long inOrgs =
                    Model.ORGS.stream().mapToLong(org -> used(org, resource)).sum();
            // Whole or undone, a transfer changes no sum. But a deletion's figure lacks one that was not yet settled,
            // so the sum is short by what the user was to get, or over by what it was to give.
            Predicate<Charge> plain = its.and(charge -> !charge.transfer);
            Predicate<Charge> unsettled =
                    its.and(charge -> charge.transfer && charge.erased && charge.fate == Fate.OPEN);
            compare(
                    "The organisations in all of " + resource,
                    inOrgs + takenOff.getOrDefault(resource, 0L),
                    charged(plain) - most(unsettled),
                    most(plain) - charged(unsettled),
                    faults);
            for (String org : Model.ORGS) {
                long children = Model.USERS.stream()
                        .filter(user -> org.equals(timeline.latest(Model.parent(user))))
                        .mapToLong(user -> level(user, resource))
                        .sum();
                if (level(org, resource) != children) {
                    faults.add(org + " has a level of " + level(org, resource) + ", not the sum of its children, "
                            + children);
                }
            }
        }
        all.stream()
                .flatMap(charge -> charge.accounts.stream())
                .distinct()
                .filter(account -> !isMoved(account))
                .forEach(account -> {
                    long charged = charged(charge -> charge.isOn(account));
                    long unplaced = sum(charge -> charge.accounts.isEmpty()
                            && charge.fate != Fate.FREE
                            && account.sort().startsWith(charge.resource));
                    compare(
                            account.toString(),
                            used(account),
                            charged,
                            most(charge -> charge.isOn(account)) + unplaced,
                            faults);
                });
    }

    private void compare(String what, long used, Predicate<Charge> which, List<String> faults) {
        compare(what, used, charged(which), most(which), faults);
    }

    private static void compare(String what, long used, long least, long most, List<String> faults) {
        if (used < least || used > most) {
            faults.add("A charge was " + (used < least ? "lost: " : "doubled: ") + what + " has " + used + ", not "
                    + least + " to " + most);
        }
    }

    private long sum(Predicate<Charge> which) {
        return all.stream().filter(which).mapToLong(charge -> charge.amount).sum();
    }

    private long level(String subject, String resource) {
        return used(new Key("account#" + subject, resource + "#"));
    }

    private long used(String subject, String resource) {
        return table.items().stream()
                .map(Item::key)
                .filter(key -> key.partition().equals("account#" + subject)
                        && key.sort().startsWith(resource + "#"))
                .mapToLong(this::used)
                .sum();
    }

    private long used(Key account) {
        return Auditor.items(table, account).stream()
                .mapToLong(item -> item.number("used") + item.number("fromCredit"))
                .sum();
    }
}
