package dev.ration.quota.exact;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ration.quota.RecordingTable;
import dev.ration.wiring.InProcess;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** On DynamoDB, whose accounts spread early. */
class CreditLoadTest extends CreditFixture {
    private RecordingTable table;

    @BeforeEach
    void recordTheTable() {
        ration.close();
        ration = InProcess.start(InProcess.onDynamo(), real -> table = new RecordingTable(real));
        limitUsers();
    }

    @Test
    void racingChargesAndRefundsSpendEachUnitOnce() {
        limit("user", 10, DAILY);
        give(ANA, "a", 11).expect(201);
        give(ANA, "b", 12).expect(201);
        assertThat(atOnce(16, "/quota/consume", i -> demand(ANA, 3)).stream().filter(answer -> answer.status() == 200))
                .hasSize(11);
        has(standing(ANA), "used=33 fromCredit=23 credit=0");
        atOnce(7, "/quota/free", i -> demand(ANA, 2)).forEach(answer -> answer.expect(200));
        assertThat(left(ANA)).isEqualTo("a=2 b=12");
    }

    @Test
    void aCreditWithManyHoldsSpreadsAndCanStillBeVoided() {
        limit("user", 0, DAILY);
        give(ANA, "a", 1000).expect(201);
        IntStream.range(0, 64)
                .forEach(i -> ask("reserve", ANA, 2, "'id':'r" + i + "'").expect(201));
        assertThat(table.writes)
                .anyMatch(write -> write.key().toString().contains("credits#")
                        && write.update().changes().containsKey("lanes.series"));
        has(end(ANA, "a"), 200, "reserved=128");
        ask("reserve", ANA, 2).expect(429);
        has(act("r63", "commit", "{'amount':1}"), 200, "used=1 fromCredit=1 credit=0");
    }

    @Test
    void storeCallsDoNotGrowWithTheNumberOfCredits() {
        IntStream.range(0, 12).forEach(i -> give(ANA, "c" + i, 1000).expect(201));
        List.of(ANA, "user:plain").forEach(subject -> ask("consume", subject, 1).expect(200));
        assertThat(calls("consume", "user:plain")).containsExactly("update", "update", "update");
        assertThat(calls("consume", ANA)).containsExactly("update", "update", "update");

        ask("consume", ANA, 200).expect(200);
        assertThat(calls("consume", ANA)).containsExactly("get", "update", "update", "update", "update", "update");
        assertThat(calls("check", ANA)).containsExactly("get");
    }

    private List<String> calls(String operation, String subject) {
        table.clear();
        ask(operation, subject, 1).expect(200);
        return List.copyOf(table.calls);
    }
}
