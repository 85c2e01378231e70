package dev.ration.admin;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ration.flow.Steps;
import dev.ration.problem.Outage;
import dev.ration.quota.QuotaFixture;
import dev.ration.table.Condition;
import dev.ration.table.Item;
import dev.ration.table.Key;
import dev.ration.table.RelayTable;
import dev.ration.table.TableKeys;
import dev.ration.testkit.Answer;
import dev.ration.wiring.InProcess;
import io.smallrye.mutiny.Uni;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Predicate;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** What another process does in the middle of a deletion, or just after it. */
class DeletionRaceTest extends QuotaFixture {
    private static final String LEVEL = "'window':'none','counting':'exact'";
    private static final String FAST = "'window':'day','counting':'fast'";

    private InProcess other;
    private volatile Predicate<Key> awaited = key -> false;
    private volatile Predicate<Key> failingAfter = key -> false;
    private volatile Predicate<Key> stalling = key -> false;
    private volatile Runnable meanwhile = () -> {};

    @BeforeEach
    void startTwoProcesses() {
        ration.close();
        ration = InProcess.start(Map.of(), real -> new RelayTable(real) {
            @Override
            public Uni<Boolean> delete(Key key, Condition condition) {
                return (awaited.test(key) ? Steps.join(CompletableFuture.runAsync(meanwhile)) : Steps.done())
                        .chain(() -> table.delete(key, condition))
                        .invoke(() -> {
                            if (failingAfter.test(key)) {
                                throw Outage.lasting("The reply was lost");
                            }
                        });
            }

            @Override
            public Uni<Item> get(Key key) {
                return table.get(key)
                        .call(() ->
                                stalling.test(key) ? Steps.join(CompletableFuture.runAsync(meanwhile)) : Steps.done());
            }

            @Override
            protected <T> Uni<T> relay(String name, Uni<T> call) {
                return call;
            }
        });
        other = ration.another();
        parent("user:a", "org:old");
    }

    @AfterEach
    void stopTheOther() {
        other.close();
    }

    @Test
    void aCounterThatIsSeededDuringTheDeletionDoesNotBringTheUsageBack() {
        limit("user", 100, FAST);
        ask("consume", "user:a", 7).expect(200);
        ration.post("/jobs/flush", "").expect(200);
        meanwhile = () -> other.post("/quota/consume", demand("user:a", 1)).expect(200);
        awaited = key -> key.partition().equals("account#user:a");
        delete();
        has(ask("consume", "user:a", 2), 200, "used=2");
    }

    @Test
    void aSeedThatStallsThroughTheDeletionDoesNotBringTheUsageBack() {
        limit("user", 100, "'window':'day','counting':'exact'");
        ask("consume", "user:a", 7).expect(200);
        limit("user", 100, FAST);
        meanwhile = () -> {
            stalling = key -> false;
            ration.time().advance(1);
            other.delete("/quota/subjects?subject=user:a").expect(200);
        };
        stalling = key -> key.partition().equals("account#user:a");
        ask("check", "user:a", 1).expect(200);
        has(ask("consume", "user:a", 2), 200, "used=2");
    }

    @Test
    void aRepeatFindsACounterWhoseAccountHasGoneAndWhoseResourceWasRedefined() {
        limit("user", 100, FAST);
        ask("consume", "user:a", 7).expect(200);
        ration.post("/jobs/flush", "").expect(200);
        meanwhile = () -> {
            has(other.post("/quota/check", demand("user:a", 1)), 200, "used=7");
            limit("user", 100, LEVEL);
        };
        awaited = key -> key.partition().equals("account#user:a");
        failingAfter = awaited;
        ration.delete("/quota/subjects?subject=user:a").expect(503);
        awaited = key -> false;
        failingAfter = awaited;
        delete();
        limit("user", 100, FAST);
        has(ask("consume", "user:a", 2), 200, "used=2");
    }

    @Test
    void aCounterIsDeletedThoughItsResourceHasNoPolicyLeft() {
        limit("user", 100, FAST);
        ask("consume", "user:a", 7).expect(200);
        ration.post("/jobs/flush", "").expect(200);
        ration.delete("/quota/policies?resource=storage&subjectType=user").expect(200);
        delete();
        limit("user", 100, FAST);
        has(ask("consume", "user:a", 2), 200, "used=2");
    }

    @Test
    void nothingIsWrittenForASubjectUntilItsDeletionIsOver() {
        limit("user", 100, LEVEL);
        List<Answer> answers = new CopyOnWriteArrayList<>();
        Runnable write = () -> answers.addAll(List.of(
                other.put("/quota/subjects", "{'subject':'user:a'}"),
                other.put("/quota/subjects", "{'subject':'user:a','plan':'gold'}"),
                other.put("/quota/subjects", "{'subject':'key:k','parent':'user:a'}"),
                other.put("/quota/policies", "{'resource':'storage','subject':'user:a','limit':5}")));
        meanwhile = write;
        awaited = key -> key.sort().equals("profile");
        delete();
        assertThat(answers).hasSize(4).allSatisfy(answer -> has(answer, 409, "code=in-progress"));
        answers.clear();
        write.run();
        assertThat(answers).extracting(Answer::status).containsOnly(200);
    }

    @Test
    void aSlowDeletionStopsOnceItsRepeatHasFinished() {
        limit("user", 100, LEVEL);
        meanwhile = () -> {
            other.delete("/quota/subjects?subject=user:a").expect(200);
            other.put("/quota/subjects", "{'subject':'user:a','plan':'gold'}").expect(200);
            other.post("/quota/consume", demand("user:a", 3)).expect(200);
        };
        awaited = key -> key.equals(TableKeys.link("org:old", TableKeys.Link.CHILD, "user:a"));
        delete();
        has(ration.get("/quota/subjects?subject=user:a"), 200, "plan=gold");
        has(ask("check", "user:a", 1), 200, "used=3");
    }

    @Test
    void aSlowDeletionLeavesTheParentThatItsSubjectHasBeenGivenSince() {
        meanwhile = () -> {
            other.delete("/quota/subjects?subject=user:a").expect(200);
            other.put("/quota/subjects", "{'subject':'user:a','parent':'org:new'}")
                    .expect(200);
        };
        awaited = key -> key.sort().equals("profile");
        delete();
        has(ration.get("/quota/subjects?subject=user:a"), 200, "parent=org:new");
    }

    @Test
    void anAccountThatAFlushHasMadeVouchesForNoCachedParent() {
        limit("user", 100, "'window':'day','counting':'exact'");
        other.post("/quota/consume", demand("user:a", 1)).expect(200);
        delete();
        parent("user:a", "org:new");
        limit("user", 100, FAST);
        ask("consume", "user:a", 2).expect(200);
        ration.post("/jobs/flush", "").expect(200);
        has(other.post("/quota/consume", demand("user:a", 3)), 200, "standings/1/subject=org:new");
    }

    private void delete() {
        ration.delete("/quota/subjects?subject=user:a").expect(200);
    }
}
