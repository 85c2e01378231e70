package dev.ration.benchmark;

import com.google.errorprone.annotations.FormatMethod;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.function.ToDoubleFunction;

/** Prints results as Markdown tables, row by row as they come. */
final class Rows {
    private Rows() {}

    /** Starts a table whose first columns are names, and whose others are figures. */
    static void heading(int names, String cells) {
        int columns = cells.split(" \\| ").length;
        System.out.printf("%n| %s |%n|%s%s%n", cells, " --- |".repeat(names), " --: |".repeat(columns - names));
    }

    @FormatMethod
    static void print(String cells, Object... values) {
        System.out.println("| " + format(cells, values) + " |");
    }

    static <T> double median(List<T> runs, ToDoubleFunction<T> figure) {
        return figure.applyAsDouble(middle(runs, figure));
    }

    /** The run that has the median figure. */
    static <T> T middle(List<T> runs, ToDoubleFunction<T> figure) {
        return runs.stream().sorted(Comparator.comparingDouble(figure)).toList().get(runs.size() / 2);
    }

    @FormatMethod
    static String format(String cells, Object... values) {
        return String.format(Locale.ROOT, cells, values);
    }
}
