package dev.ration.benchmark;

import static java.util.Objects.requireNonNull;

import java.util.HashMap;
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

    /** Values separated by spaces. */
    List<String> words(String name) {
        return Stream.of(text(name).split(" ")).filter(word -> !word.isEmpty()).toList();
    }
}
