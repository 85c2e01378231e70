package dev.ration.cli;

import static java.util.Objects.requireNonNull;

import dev.ration.terms.subject.Profile;
import dev.ration.value.Amounts;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** The subjects that a file names as parents: all that an import keeps in memory. */
final class Parents {
    private final List<String> resources;
    private final Faults faults;
    private final Map<String, Parent> byName = new HashMap<>();

    private static final class Parent {
        /** What its members in the file use. */
        final long[] members;

        final long firstMemberLine;

        @Nullable
        ImportRow row;

        Parent(int resources, long firstMemberLine) {
            this.members = new long[resources];
            this.firstMemberLine = firstMemberLine;
        }
    }

    Parents(List<String> resources, Faults faults) {
        this.resources = resources;
        this.faults = faults;
    }

    /** For each row, before any is placed. */
    void note(ImportRow row) {
        if (!row.parent().isEmpty()) {
            byName.computeIfAbsent(row.parent(), name -> new Parent(resources.size(), row.line()));
        }
    }

    boolean has(String subject) {
        return byName.containsKey(subject);
    }

    /** Keeps a parent's own row, and adds any other to its parent's sums. */
    void place(ImportRow row) {
        Parent itself = byName.get(row.subject());
        if (itself == null) {
            addToItsParent(row, row.usage());
        } else if (itself.row == null) {
            itself.row = row.asParent();
        }
    }

    /** Checks the tree, once all rows are placed, and gives the parents' rows by their depth, the topmost first. */
    List<List<ImportRow>> byDepth() {
        TreeMap<Integer, List<ImportRow>> levels = new TreeMap<>();
        byName.forEach((name, parent) -> {
            ImportRow row = parent.row;
            if (row != null) {
                levels.computeIfAbsent(ancestors(row, parent), depth -> new ArrayList<>())
                        .add(row);
            }
        });
        faults.throwIfAny();
        levels.descendingMap().values().forEach(rows -> rows.forEach(this::addUp));
        byName.forEach((name, parent) -> {
            if (LongStream.of(parent.members).anyMatch(sum -> sum > Amounts.MAX)) {
                faults.add(parent.firstMemberLine, "the members of " + name + " together use more than " + Amounts.MAX);
            }
        });
        levels.values().forEach(rows -> rows.sort(Comparator.comparing(ImportRow::parent)));
        return List.copyOf(levels.values());
    }

    private int ancestors(ImportRow row, Parent itself) {
        List<String> line = new ArrayList<>(List.of(row.subject()));
        for (ImportRow next = row;
                next != null && !next.parent().isEmpty();
                next = requireNonNull(byName.get(next.parent())).row) {
            boolean met = line.contains(next.parent());
            line.add(next.parent());
            if (met || line.size() > 2 * Profile.DEEPEST) {
                if (next.parent().equals(row.subject())) {
                    faults.add(
                            row.line(),
                            "parent: " + row.subject() + " would be its own ancestor: " + String.join(" > ", line));
                }
                if (met) {
                    return 0;
                }
                break;
            }
        }
        if (line.size() >= Profile.DEEPEST) {
            faults.add(
                    itself.firstMemberLine,
                    "parent: would make the hierarchy more than " + Profile.DEEPEST + " deep, under "
                            + String.join(" > ", line));
        }
        return line.size() - 1;
    }

    private void addUp(ImportRow row) {
        long[] members = requireNonNull(byName.get(row.subject())).members;
        List<Long> totals = new ArrayList<>();
        for (int i = 0; i < members.length; i++) {
            long given = row.usage().get(i);
            if (given != ImportRow.BLANK && given < members[i]) {
                faults.add(
                        row.line(),
                        resources.get(i) + ": is " + given + ", but the members of " + row.subject() + " use "
                                + members[i]
                                + ", and a parent's usage includes theirs; leave the cell empty to get their sum");
            }
            totals.add(Math.max(given, members[i]));
        }
        addToItsParent(row, totals);
    }

    private void addToItsParent(ImportRow row, List<Long> usage) {
        Parent parent = byName.get(row.parent());
        for (int i = 0; parent != null && i < usage.size(); i++) {
            parent.members[i] = Math.min(Amounts.MAX + 1, parent.members[i] + Math.max(0, usage.get(i)));
        }
    }
}
