package dev.ration.simulation.fast;

import dev.ration.flow.Time;
import dev.ration.metrics.Metrics;
import dev.ration.problem.Outage;
import dev.ration.redis.Batcher;
import dev.ration.redis.Commands;
import dev.ration.redis.Redis;
import dev.ration.redis.Script;
import dev.ration.settings.Settings;
import dev.ration.simulation.World;
import dev.ration.table.Item;
import dev.ration.table.RelayTable;
import dev.ration.table.Table;
import dev.ration.table.Update;
import dev.ration.wire.Operation;
import dev.ration.wiring.InProcess;
import dev.ration.wiring.Parts;
import dev.ration.wiring.Ration;
import dev.ration.wiring.Tables;
import io.smallrye.mutiny.Uni;
import io.smallrye.mutiny.subscription.UniEmitter;
import io.vertx.redis.client.Request;
import io.vertx.redis.client.Response;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;

/** One Ration process: the production wiring over an unreliable network, with a clock of its own. */
final class Node {
    static final long MOST_SKEW_MILLIS = 300;

    final Ration ration;
    final Time time;

    private final World world;
    private final Supplier<Weather> forecast;
    private final List<Runnable> onCrash = new ArrayList<>();
    private int redisFailures;
    private boolean crashed;

    Node(World world, Table table, RealRedis redis, Supplier<Weather> forecast, Seams seams) {
        this.world = world;
        this.forecast = forecast;
        long skew = world.random.nextLong(-MOST_SKEW_MILLIS, MOST_SKEW_MILLIS + 1);
        time = new Time() {
            @Override
            public long nowMillis() {
                return world.nowMillis() + skew;
            }

            @Override
            public Uni<Void> pause(long millis) {
                return Uni.createFrom().emitter(done -> later(millis, () -> done.complete(null)));
            }
        };
        Table network = new RelayTable(table) {
            @Override
            public Uni<Optional<Item>> update(Update update) {
                return super.update(seams.update(update));
            }

            @Override
            protected <T> Uni<T> relay(String name, Uni<T> call) {
                Weather weather = forecast.get();
                return carry(() -> call.await().indefinitely(), weather, weather.tableFault());
            }
        };
        var parts = new Parts(
                new Settings(Map.of()),
                EnumSet.allOf(Operation.class),
                new Tables(network, null, () -> {}),
                time,
                world.random.split(),
                Metrics.none(),
                RealRedis.VERTX,
                unused -> new Network(redis, seams));
        ration = new Ration(parts, List.of(), null);
    }

    boolean isCrashed() {
        return crashed;
    }

    /** Nothing more happens in the process, though calls that it sent may still land. */
    void crash() {
        crashed = true;
        List.copyOf(onCrash).forEach(Runnable::run);
        onCrash.clear();
    }

    /** Always gives a result, if need be that the process died. */
    void send(String method, String uri, String body, Map<String, String> headers, Consumer<Result> then) {
        int failuresBefore = redisFailures;
        Runnable died = () -> world.after(1, () -> then.accept(new Result(null, redisFailures > failuresBefore)));
        onCrash.add(died);
        InProcess.serve(ration, method, uri, body, headers).subscribe().with(answer -> {
            if (onCrash.remove(died)) {
                world.trace(() -> method + " " + uri + " " + headers + " " + brief(body) + " -> " + answer.status()
                        + " " + brief(answer.text()));
                world.after(1, () -> then.accept(new Result(answer, redisFailures > failuresBefore)));
            }
        });
    }

    private static String brief(String text) {
        return text.substring(0, Math.min(text.length(), 600));
    }

    private void later(long millis, Runnable action) {
        world.after(millis, () -> {
            if (!crashed) {
                action.run();
            }
        });
    }

    private <T> Uni<T> carry(Supplier<T> call, Weather weather, double fault) {
        return Uni.createFrom().emitter(reply -> {
            if (crashed) {
                return;
            }
            Runnable timeout = () -> reply.fail(Outage.passing("dropped", null));
            if (!world.chance(fault)) {
                world.after(delay(weather), () -> {
                    T result = call.get();
                    later(delay(weather), () -> reply.complete(result));
                });
            } else {
                later(2 * delay(weather), timeout);
                if (world.chance(0.8)) {
                    world.after(
                            world.random.nextLong(world.pick(List.of(2L, 2L, 1000L, 12_000L))),
                            () -> Uni.createFrom().item(call).await().indefinitely());
                }
            }
            if (world.chance(weather.crash())) {
                world.trace(() -> "a process crashes");
                crash();
            }
        });
    }

    private long delay(Weather weather) {
        return world.chance(weather.stall()) ? world.random.nextLong(9000) : world.random.nextLong(1, 6);
    }

    /** Like the real connection, it keeps away from a node for a while after a failure. */
    private final class Network implements Commands {
        private final RealRedis real;
        private final Seams seams;
        private final Map<String, Long> avoidUntil = new HashMap<>();

        Network(RealRedis real, Seams seams) {
            this.real = real;
            this.seams = seams;
        }

        @Override
        public String key(String name) {
            return real.redis.key(name);
        }

        @Override
        public boolean isSingle() {
            return real.redis.isSingle();
        }

        @Override
        public String node(String key) {
            return real.redis.node(key);
        }

        @Override
        public Uni<Response> run(Script.Call call) {
            return call(call.keys().get(0), () -> {
                world.trace(() -> "  script " + call.keys());
                return real.run(call);
            });
        }

        @Override
        public Uni<Response> send(String key, Request request) {
            return call(key, () -> real.send(key, seams.command(key, request)));
        }

        @Override
        public <C, R> Function<C, Uni<R>> batched(Batcher.Codec<C, R> codec) {
            Map<Integer, List<Map.Entry<C, UniEmitter<? super R>>>> open = new HashMap<>();
            return call -> Uni.createFrom().emitter(out -> {
                int slot = Redis.slot(codec.key(call));
                if (!open.containsKey(slot)) {
                    later(world.random.nextLong(3), () -> leave(codec, open.remove(slot)));
                }
                open.computeIfAbsent(slot, unused -> new ArrayList<>()).add(Map.entry(call, out));
            });
        }

        private <C, R> void leave(Batcher.Codec<C, R> codec, List<Map.Entry<C, UniEmitter<? super R>>> batch) {
            List<List<C>> groups =
                    batch.stream().map(each -> List.of(each.getKey())).toList();
            codec.pack(groups)
                    .send(this)
                    .subscribe()
                    .with(
                            results -> {
                                for (int i = 0; i < batch.size(); i++) {
                                    batch.get(i).getValue().complete(results.get(i));
                                }
                            },
                            failure -> batch.forEach(each -> each.getValue().fail(failure)));
        }

        private Uni<Response> call(String key, Supplier<Response> call) {
            String node = node(key);
            return Uni.createFrom()
                    .<Response>deferred(() -> {
                        if (world.nowMillis() < avoidUntil.getOrDefault(node, 0L)) {
                            return Uni.createFrom().failure(Outage.lasting("Redis cannot be reached"));
                        }
                        Weather weather =
                                key.endsWith("}changed") ? forecast.get().milder() : forecast.get();
                        return carry(call, weather, weather.redisFault())
                                .onFailure()
                                .invoke(() -> {
                                    if (world.chance(0.5)) {
                                        avoidUntil.put(node, world.nowMillis() + world.pick(List.of(5L, 100L, 2000L)));
                                    }
                                });
                    })
                    .onFailure()
                    .invoke(() -> redisFailures++);
        }
    }
}
