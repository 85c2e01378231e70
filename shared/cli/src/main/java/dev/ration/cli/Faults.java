package dev.ration.cli;

import dev.ration.problem.Problem;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.TreeSet;
import java.util.stream.Collectors;

/** The first faults of a file, by their lines. */
final class Faults {
    private static final int SHOWN = 20;

    private final Path file;
    private final TreeSet<Fault> first =
            new TreeSet<>(Comparator.comparingLong(Fault::line).thenComparingLong(Fault::number));
    private long count;

    private record Fault(long line, long number, String cause) {}

    Faults(Path file) {
        this.file = file;
    }

    void add(long line, String cause) {
        first.add(new Fault(line, count++, cause));
        if (first.size() > SHOWN) {
            first.pollLast();
        }
    }

    void throwIfAny() {
        if (count > 0) {
            throw Problem.invalid(first.stream()
                            .map(fault -> file + ":" + fault.line() + ": " + Human.printable(fault.cause()) + "\n")
                            .collect(Collectors.joining())
                    + (count > SHOWN ? "And " + (count - SHOWN) + " more. " : "") + "Nothing was imported.");
        }
    }
}
