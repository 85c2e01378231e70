package dev.ration.simulation.fast;

import dev.ration.table.Key;
import dev.ration.table.MemoryTable;
import dev.ration.table.Update;
import io.vertx.redis.client.Command;
import io.vertx.redis.client.Request;
import java.util.List;

/** Mistakes that the fast path must not make, put in between the production code and the stores. */
enum Slip implements Seams {
    /** Sets the account to the counter's own count, whatever else has charged it. */
    OVERWRITES_USED_IN_A_FLUSH("too low|not the sum|left the table behind") {
        @Override
        public Update update(Update update) {
            if (update.changes().get("fast.added") instanceof Update.Assign added
                    && update.changes().get("fast.undone") instanceof Update.Assign undone) {
                long count = (Long) added.value() - (Long) undone.value();
                update.set("used", count).set("total", count);
            }
            return update;
        }
    },

    FORGETS_THE_ID_OF_AN_EVENT("too high") {
        @Override
        public void betweenRounds(MemoryTable table) {
            List.copyOf(table.items()).stream()
                    .filter(item -> item.key().partition().startsWith("event#"))
                    .forEach(item -> table.delete(item.key()).await().indefinitely());
        }
    },

    NEVER_REBUILDS_AN_EVICTED_SET("too low|left the table behind") {
        @Override
        public Request command(String key, Request request) {
            return request.command() == Command.SCAN
                    ? Request.cmd(Command.SCAN)
                            .arg(0)
                            .arg("MATCH")
                            .arg("none")
                            .arg("COUNT")
                            .arg(100_000)
                    : request;
        }
    },

    LEAVES_A_CHAIN_HALF_CHARGED("not the sum|too high") {
        @Override
        public Request command(String key, Request request) {
            return key.endsWith("}begun") ? Request.cmd(Command.KEYS).arg("none") : request;
        }
    },

    /** As when a take-back is only in the memory of a process that then dies. */
    FORGETS_A_LOST_REPLY("too high|not the sum") {
        @Override
        public Update update(Update update) {
            return update.key().partition().equals("take-backs") ? new Update(Key.alone("nowhere")) : update;
        }
    },

    /** Takes one counter of a shard for all of them. */
    LEAVES_PART_OF_THE_BACKLOG("too low|left the table behind|not 0, after \\[]") {
        @Override
        public Request command(String key, Request request) {
            return request.command() == Command.ZCOUNT
                    ? Request.cmd(Command.EXISTS).arg(key)
                    : request;
        }
    };

    /** What the audit says of it. */
    final String complaint;

    Slip(String complaint) {
        this.complaint = complaint;
    }
}
