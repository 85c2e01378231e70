package dev.ration.acceptance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.ration.testkit.Answer;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;
import java.util.stream.IntStream;

/** Callers who upload without pause, and repeat each call, on any process, until they have its answer. */
final class Uploaders implements AutoCloseable {
    static final int USERS = 6;

    private final List<Quota> processes;
    private final ExecutorService threads = Executors.newFixedThreadPool(USERS);
    private final List<Future<Long>> charged = new ArrayList<>();
    private final AtomicLong uploads = new AtomicLong();
    private final AtomicLong unavailable = new AtomicLong();
    private final Instant giveUpAt = Instant.now().plusSeconds(180);
    private volatile boolean stopping;

    Uploaders(List<Quota> processes) {
        this.processes = processes;
        processes
                .get(0)
                .limit("user", "1 TB")
                .limit("org", "9 TB")
                .parent(
                        "org:o",
                        IntStream.range(0, USERS).mapToObj(i -> "user:" + i).toArray(String[]::new));
        // Another process may take a second to learn of the policies.
        processes.forEach(
                process -> await().until(() -> process.ask("check", "org:o", 0).status() == 200));
        IntStream.range(0, USERS).forEach(user -> charged.add(threads.submit(() -> upload(user))));
    }

    void awaitUploads() {
        awaitMore(uploads, 10 * USERS);
    }

    void awaitOutage() {
        awaitMore(unavailable, 3 * USERS);
    }

    /** Stops, and holds every account against what the callers were told. */
    void audit(Quota survivor) throws Exception {
        stopping = true;
        long all = 0;
        for (int user = 0; user < USERS; user++) {
            long told = charged.get(user).get();
            assertThat(survivor.used("user:" + user)).isEqualTo(told);
            all += told;
        }
        assertThat(survivor.used("org:o")).isEqualTo(all);
    }

    @Override
    public void close() {
        stopping = true;
        threads.shutdownNow();
    }

    /** An uploader that has ended meanwhile has failed, and its failure is the one to report. */
    private void awaitMore(AtomicLong count, int more) {
        long before = count.get();
        await().atMost(Duration.ofMinutes(1)).until(() -> {
            for (Future<Long> uploader : charged) {
                if (uploader.isDone()) {
                    uploader.get();
                }
            }
            return count.get() > before + more;
        });
    }

    private long upload(int user) {
        long told = 0;
        String subject = "user:" + user;
        for (int n = 0; !stopping; n++) {
            String id = processes.get(0).resource() + "." + user + "." + n;
            answer(n, quota -> quota.ask("reserve", subject, 9, "'id':'" + id + "'"));
            answer(n, quota -> quota.act(id, "commit", "{'amount':7}"));
            answer(n, quota -> quota.ask("consume", subject, 5, "'idempotencyKey':'" + id + "'"));
            answer(n, quota -> quota.ask("free", subject, 2, "'idempotencyKey':'" + id + "'"));
            told += 10;
            uploads.incrementAndGet();
        }
        return told;
    }

    private void answer(int turn, Function<Quota, Answer> call) {
        for (int tries = 0; Instant.now().isBefore(giveUpAt) && !threads.isShutdown(); tries++) {
            try {
                Answer answer = call.apply(processes.get((turn + tries) % processes.size()));
                if (answer.status() < 300) {
                    return;
                }
                assertThat(answer.json().get("code").asText()).as(answer.text()).isIn("unavailable", "in-progress");
                assertThat(answer.header("Retry-After")).isNotNull();
            } catch (UncheckedIOException | CompletionException processIsGone) {
                // Counted below, like a 503.
            }
            unavailable.incrementAndGet();
            LockSupport.parkNanos(50_000_000);
        }
        throw new AssertionError("A call never got its answer");
    }
}
