package dev.ration.quota;

import dev.ration.subject.Subject;

/** Work already served. It is counted once, even past the limit, in the window of its time. */
public record Event(String id, Subject subject, String resource, long amount, long atMillis) {
    /** What a repeat must agree on. The time is left out, since it defaults to the moment of arrival. */
    public String content() {
        return resource + "=" + amount;
    }

    public enum Outcome {
        ACCEPTED,
        DUPLICATE,
        /** The id was counted before with another resource or amount. */
        ID_REUSED,
        /** The count would pass the largest amount. */
        TOO_LARGE
    }
}
