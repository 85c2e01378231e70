package dev.ration.infra;

import dev.ration.problem.Problem;
import dev.ration.value.Amounts;
import dev.ration.wire.Fields;
import java.util.List;
import java.util.function.Function;

/** The forms that values in the options file take. */
final class Forms {
    private static final int LONGEST_LIST = 50;

    private Forms() {}

    /** The error leaves the text out, since a secret may have been pasted where its ARN belongs. */
    static Function<String, String> matching(String pattern, String example) {
        return text -> {
            if (!text.strip().matches(pattern)) {
                throw Problem.invalid("must look like " + example);
            }
            return text.strip();
        };
    }

    static Function<String, String> id(String kind) {
        return matching(kind + "-[0-9a-f]{8,17}", kind + "-0123456789abcdef0");
    }

    static Function<String, String> arn(String service, String resource, String example) {
        return matching(
                "arn:[a-z-]+:" + service + ":[a-z0-9-]+:\\d{12}:" + resource,
                "arn:aws:" + service + ":REGION:ACCOUNT:" + example);
    }

    static int count(String text) {
        return (int) Math.min(Integer.MAX_VALUE, Amounts.parse(text));
    }

    /** Empty when left out. */
    static List<String> texts(Fields fields, String name, Function<String, String> form) {
        return list(fields, name, (node, path) -> Fields.scalar(node, path, form));
    }

    static <T> List<T> list(Fields fields, String name, Fields.Reader<T> reader) {
        return fields.has(name) ? fields.list(name, LONGEST_LIST, reader) : List.of();
    }
}
