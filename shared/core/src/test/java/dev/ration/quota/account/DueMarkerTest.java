package dev.ration.quota.account;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ration.flow.Time;
import dev.ration.jobs.Queue;
import dev.ration.table.Item;
import dev.ration.table.MemoryTable;
import dev.ration.table.Schema;
import dev.ration.table.Update;
import dev.ration.terms.subject.Subject;
import java.util.Set;
import org.junit.jupiter.api.Test;

class DueMarkerTest {
    private static final AccountKey KEY = AccountKey.level(new Subject("user:ana"), "storage");
    private static final long NOW = 1_800_000_000_000L;

    private final MemoryTable table = new MemoryTable();

    @Test
    void anExtendMakesItsAccountDueFromTheTimeOfTheExtend() {
        var hold =
                new Hold(KEY, "", "+hash", "token", 5, NOW, NOW + Time.HOUR, Set.of(Hold.Trait.OWN), Hold.Split.NONE);
        write(hold.placing());
        write(Queue.EXPIRE.mark(new Update(KEY.key()), hold.deadlineMillis()));
        long later = NOW + 10 * Time.MINUTE;

        Item account = write(hold.retiming(NOW + Time.DAY, later));

        assertThat(account.number(Schema.DUE_AT)).isBetween(later - Time.SECOND, later);
    }

    private Item write(Update update) {
        return table.update(update).await().indefinitely().orElseThrow();
    }
}
