package dev.ration.benchmark;

import static java.util.Objects.requireNonNull;

import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/** A benchmark's options, each given as {@code --name=value}. */
record Options(Map<String, String> values) {
    static Options parse(String[] arguments, Map<String, String> defaults) {
        Map<String, String> values = new HashMap<>(defaults);
        for (String argument : arguments) {
            String[] parts = argument.replaceFirst("^--", "").split("=", 2);
            if (parts.length < 2 || values.put(parts[0], parts[1]) == null) {
                throw new IllegalArgumentException(
                        argument + " is not --NAME=VALUE with one of these names: " + new TreeMap<>(defaults));
            }
        }
        return new Options(values);
    }

    String text(String name) {
        return requireNonNull(values.get(name), name);
    }

    int number(String name) {
        return Integer.parseInt(text(name));
    }

    double fraction(String name) {
        return Double.parseDouble(text(name));
    }

    /** Values separated by spaces, each of which must be one of those known. */
    List<String> among(String name, String... known) {
        List<String> chosen = words(name);
        if (chosen.isEmpty() || !List.of(known).containsAll(chosen)) {
            throw new IllegalArgumentException("--" + name + " takes " + List.of(known) + ", not " + chosen);
        }
        return chosen;
    }

    /** Keeps the entries whose names match the option's regular expression, which must match some. */
    <V> Map<String, V> matching(String name, Map<String, V> all) {
        Map<String, V> chosen = new LinkedHashMap<>(all);
        chosen.keySet().removeIf(key -> !key.matches(text(name)));
        if (chosen.isEmpty()) {
            throw new IllegalArgumentException("--" + name + " matches none of " + all.keySet());
        }
        return chosen;
    }

    /** Values separated by spaces. */
    List<String> words(String name) {
        return Stream.of(text(name).split(" ")).filter(word -> !word.isEmpty()).toList();
    }
}
