package dev.ration.terms;

import dev.ration.flow.Time;

/** The span that a count belongs to, from its start up to but not including its end. */
public record Window(long startMillis, long endMillis) {
    /** The one window of a level. */
    public static final Window FOREVER = new Window(0, Time.NEVER);

    public boolean ends() {
        return endMillis != Time.NEVER;
    }

    /** Of a window that an instant cuts in two, the part that holds {@code atMillis}. */
    Window cut(long cutMillis, long atMillis) {
        if (cutMillis <= startMillis || cutMillis >= endMillis) {
            return this;
        }
        return atMillis < cutMillis ? new Window(startMillis, cutMillis) : new Window(cutMillis, endMillis);
    }

    public boolean contains(long millis) {
        return millis >= startMillis && millis < endMillis;
    }
}
