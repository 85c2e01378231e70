package dev.ration.notify;

import dev.ration.table.Item;
import dev.ration.table.TableKeys;
import dev.ration.table.Update;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The channels on which a send failed in the last run that sent anything. A delivery is retried for about a day before
 * it is listed as undelivered, and this shows the fault meanwhile.
 */
public final class FailingChannels {
    private static final String ERROR = "error.";
    private static final String SINCE = "since.";

    public record Failing(String channel, String error, long sinceMillis) {}

    private FailingChannels() {}

    /** With no error, the channel is well again. */
    static Update note(String channel, @Nullable String error, long nowMillis) {
        Update update = new Update(TableKeys.CHANNELS).set(ERROR + channel, error);
        return (error == null ? update.remove(SINCE + channel) : update.setIfAbsent(SINCE + channel, nowMillis))
                .repeatable();
    }

    static List<Failing> read(Item stored, List<String> channels) {
        return channels.stream()
                .filter(channel -> stored.has(ERROR + channel))
                .map(channel -> new Failing(channel, stored.text(ERROR + channel), stored.number(SINCE + channel)))
                .toList();
    }
}
