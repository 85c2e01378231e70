package dev.ration.simulation;

import dev.ration.flow.Time;
import dev.ration.table.Item;
import dev.ration.table.MemoryTable;
import dev.ration.terms.Window;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** The model's knowledge of restarts: each starts one month, in force within 30 s, and leaves no two that overlap. */
final class Months {
    private static final long SKEW_MILLIS = Weather.MOST_SKEW_MILLIS;

    private final World world;
    private final MemoryTable table;
    private final List<String> faults;
    private final List<Restart> restarts = new ArrayList<>();
    private final Set<String> erased = new HashSet<>();
    private final Set<Start> starts = new HashSet<>();
    private final long firstMillis;

    private record Start(String subject, long millis) {}

    private static final class Restart {
        final String user;
        final long begunAt;
        long certainAt = Time.NEVER;

        Restart(String user, long begunAt) {
            this.user = user;
            this.begunAt = begunAt;
        }
    }

    Months(World world, MemoryTable table, List<String> faults) {
        this.world = world;
        this.table = table;
        this.faults = faults;
        firstMillis = world.nowMillis();
    }

    /** Gives what to call once it is known to have been made. */
    Runnable restarting(String user) {
        var restart = new Restart(user, world.nowMillis());
        restarts.add(restart);
        return () -> restart.certainAt = world.nowMillis();
    }

    void erase(String user) {
        erased.add(user);
        of(user).forEach(restart -> restart.certainAt = Time.NEVER);
    }

    boolean mayRestartAt(String subject, long millis) {
        return millis <= world.nowMillis() + SKEW_MILLIS + 1
                && of(subject).stream().anyMatch(restart -> restart.begunAt - SKEW_MILLIS <= millis);
    }

    /** Checks the month of an answer, and says whether a restart began it. */
    boolean seen(String subject, Window month, Requests.Try attempt) {
        boolean informed = attempt.node().failedAtMillis() < attempt.startedAt() - Time.SECOND;
        for (Restart restart : informed ? of(subject) : List.<Restart>of()) {
            if (restart.certainAt < attempt.startedAt() - 30 * Time.SECOND
                    && month.startMillis() < restart.begunAt - SKEW_MILLIS) {
                faults.add(subject + " is still in the month that a restart ended: " + month);
            }
        }
        if (month.startMillis() < firstMillis) {
            return false;
        }
        starts.add(new Start(subject, month.startMillis()));
        if (starts.stream().filter(start -> start.subject().equals(subject)).count()
                > of(subject).size()) {
            faults.add(subject + " began more months than it had restarts: " + starts);
        }
        return true;
    }

    /** A check may be answered from before a deletion, so a subject that had one is left out. */
    void audit() {
        for (Start start : starts) {
            for (Item item : erased.contains(start.subject()) ? List.<Item>of() : table.items()) {
                if (item.key().partition().equals("account#" + start.subject())
                        && item.key().sort().matches(Model.MAIL + "#\\d+")
                        && Long.parseLong(item.key().sort().substring(Model.MAIL.length() + 1)) < start.millis()
                        && (item.number("windowEnd") > start.millis() || !item.flag("closed"))) {
                    faults.add("A month runs on past the restart at " + start.millis() + ": " + item);
                }
            }
        }
    }

    private List<Restart> of(String subject) {
        return restarts.stream().filter(restart -> restart.user.equals(subject)).toList();
    }
}
