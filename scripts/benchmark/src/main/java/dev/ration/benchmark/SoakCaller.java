package dev.ration.benchmark;

import dev.ration.testkit.Answer;
import dev.ration.testkit.Caller;
import dev.ration.testkit.RationServer;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;

/** One user of the soak. It mixes every kind of call, repeats each until it has an answer, and notes what it was told. */
final class SoakCaller implements Runnable {
    private final int user;
    private final List<RationServer> servers;
    private final SoakLog log;
    private final SplittableRandom random;
    private final long endMillis;
    private long storage;
    private int sent;

    SoakCaller(int user, List<RationServer> servers, SoakLog log, long endMillis) {
        this.user = user;
        this.servers = servers;
        this.log = log;
        this.random = new SplittableRandom(user);
        this.endMillis = endMillis;
    }

    String subject() {
        return "user:" + user;
    }

    /** What this user's storage must be, by the answers that it got. */
    long storage() {
        return storage;
    }

    /** Half the callers are on the exact path and half on the fast one, so that no outage stalls them all. */
    @Override
    public void run() {
        while (System.currentTimeMillis() < endMillis) {
            if (user % 2 == 0) {
                exact();
            } else if (random.nextBoolean()) {
                call(SoakLog.Kind.RATE, caller -> caller.get("/rateLimit/" + user + "/search"));
            } else if (post(SoakLog.Kind.FAST, "/quota/consume", demand("calls", 1, "idempotencyKey", id()))
                            .status()
                    == 200) {
                log.allowedFast(subject());
            }
            LockSupport.parkNanos(2_000_000);
        }
    }

    private void exact() {
        long amount = random.nextLong(1, 1001);
        String id = id();
        int choice = random.nextInt(10);
        if (choice < 3) {
            post(SoakLog.Kind.EXACT, "/quota/free", demand("storage", amount, "idempotencyKey", id))
                    .expect(200);
            storage = Math.max(0, storage - amount);
        } else if (choice < 5) {
            storage += post(SoakLog.Kind.EXACT, "/quota/consume", demand("storage", amount, "idempotencyKey", id))
                                    .status()
                            == 200
                    ? amount
                    : 0;
        } else if (post(
                                SoakLog.Kind.EXACT,
                                "/quota/reserve",
                                demand("storage", amount, "id", id).replace("}", ",\"ttl\":30}"))
                        .status()
                < 300) {
            String reservation = "/quota/reservations/" + id;
            if (choice < 8) {
                Answer commit = post(SoakLog.Kind.EXACT, reservation + "/commit", "{\"amount\":" + amount / 2 + "}");
                storage += commit.status() == 200 ? amount / 2 : 0;
            } else if (random.nextInt(50) > 0) {
                post(SoakLog.Kind.EXACT, reservation + "/release", "{}").expect(200);
            }
        }
    }

    private Answer post(SoakLog.Kind kind, String path, String json) {
        return call(kind, caller -> caller.post(path, json));
    }

    private Answer call(SoakLog.Kind kind, Function<Caller, Answer> request) {
        while (System.currentTimeMillis() < endMillis + 60_000) {
            long startedAt = System.currentTimeMillis();
            try {
                Answer answer = request.apply(
                        servers.get(random.nextInt(servers.size())).service());
                log.answered(kind, answer, startedAt);
                if (answer.status() != 503 && !answer.text().contains("\"in-progress\"")) {
                    return answer;
                }
            } catch (UncheckedIOException serverIsDown) {
                log.unanswered(kind);
            }
            LockSupport.parkNanos(50_000_000);
        }
        throw new IllegalStateException("A call of " + subject() + " never got its answer");
    }

    private String demand(String resource, long amount, String idField, String id) {
        return "{\"subject\":\"%s\",\"resource\":\"%s\",\"amount\":%d,\"%s\":\"%s\"}"
                .formatted(subject(), resource, amount, idField, id);
    }

    private String id() {
        return user + "." + sent++;
    }
}
