package dev.ration.simulation;

import dev.ration.flow.Time;
import dev.ration.notify.Notifications;
import dev.ration.problem.Outage;
import dev.ration.quota.exact.Ledger;
import dev.ration.quota.exact.lanes.LaneShape;
import dev.ration.table.RelayTable;
import dev.ration.table.RetryingTable;
import dev.ration.table.Table;
import dev.ration.terms.TermsCache;
import dev.ration.terms.cache.Stamps;
import io.smallrye.mutiny.Uni;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;

/** One Ration process, running the production code over an unreliable network, with a clock of its own. */
final class Node {
    /** So small that a handful of holds spreads an account, fills its lanes and makes them grow. */
    static final LaneShape TINY_LANES = new LaneShape(2, 6, 250, 2, 4, 3 * Time.SECOND);

    final TermsCache termsCache;
    final Ledger ledger;
    final Time time;
    final Table table;
    final Stamps stamps;
    final long startedAtMillis;
    final long skewMillis;

    private final World world;
    private final List<Runnable> onCrash = new ArrayList<>();
    private boolean crashed;
    private long failedAtMillis;

    Node(World world, Table store, Supplier<Weather> forecast, LaneShape shape, UnaryOperator<Table> slip) {
        this.world = world;
        Weather weather = forecast.get();
        startedAtMillis = world.nowMillis();
        skewMillis = world.random.nextLong(-weather.skewMillis(), weather.skewMillis() + 1);
        time = new Time() {
            @Override
            public long nowMillis() {
                return world.nowMillis() + skewMillis;
            }

            @Override
            public Uni<Void> pause(long millis) {
                return Uni.createFrom().emitter(done -> later(millis, () -> done.complete(null)));
            }
        };
        table = new RelayTable(new RetryingTable(slip.apply(new Network(store, forecast)), time)) {
            @Override
            protected <T> Uni<T> relay(String name, Uni<T> call) {
                return call.onFailure().invoke(() -> failedAtMillis = world.nowMillis());
            }
        };
        stamps = new Stamps(table, time);
        termsCache = new TermsCache(table, stamps, time);
        ledger = Ledger.of(
                table, termsCache, new Notifications(table, time), shape, Time.DAY, time, world.random.split());
    }

    boolean isCrashed() {
        return crashed;
    }

    /** When a call to the table last failed for good. */
    long failedAtMillis() {
        return failedAtMillis;
    }

    @Override
    public String toString() {
        return "process " + startedAtMillis % Time.DAY + " " + skewMillis;
    }

    void onCrash(Runnable action) {
        onCrash.add(action);
    }

    /** Nothing more happens in a process once it has crashed, though writes that it sent may still land. */
    private void later(long millis, Runnable action) {
        world.after(millis, () -> {
            if (!crashed) {
                action.run();
            }
        });
    }

    private final class Network extends RelayTable {
        private final Supplier<Weather> forecast;

        Network(Table store, Supplier<Weather> forecast) {
            super(store);
            this.forecast = forecast;
        }

        @Override
        protected <T> Uni<T> relay(String name, Uni<T> call) {
            return Uni.createFrom().emitter(reply -> {
                Weather weather = forecast.get();
                Runnable timeout = () ->
                        reply.fail(world.chance(0.7) ? Outage.passing("dropped", null) : Outage.lasting("timed out"));
                if (crashed) {
                    return;
                }
                if (world.chance(weather.throttle())) {
                    later(delay(), () -> reply.fail(Outage.passing("throttled", null)));
                } else if (world.chance(weather.lateWrite())) {
                    later(delay(), timeout);
                    world.land(
                            world.random.nextLong(world.pick(List.of(50L, 1000L, 12_000L))),
                            () -> call.subscribe().with(unheard -> {}));
                } else {
                    boolean lost = world.chance(weather.lostReply());
                    world.land(
                            delay(),
                            () -> call.subscribe()
                                    .with(result -> later(delay(), lost ? timeout : () -> reply.complete(result))));
                }
                if (world.chance(weather.crash())) {
                    crashed = true;
                    onCrash.forEach(Runnable::run);
                }
            });
        }

        private long delay() {
            return world.chance(forecast.get().stall()) ? world.random.nextLong(9000) : world.random.nextLong(1, 12);
        }
    }
}
