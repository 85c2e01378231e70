package dev.ration.server;

import dev.ration.api.Reply;
import dev.ration.flow.Time;
import dev.ration.settings.Settings;
import dev.ration.wire.Operation;
import dev.ration.wire.Route;
import io.quarkus.runtime.ShutdownEvent;
import io.quarkus.runtime.StartupEvent;
import io.quarkus.vertx.http.runtime.VertxHttpRecorder;
import io.vertx.core.AbstractVerticle;
import io.vertx.core.DeploymentOptions;
import io.vertx.core.Promise;
import io.vertx.core.Verticle;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.HttpServerOptions;
import io.vertx.core.http.HttpServerRequest;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * Has the port. Decisions are answered straight from Vert.x, because Quarkus's router costs more than they do. The
 * admin routes, health and the console go on to Quarkus.
 */
@Singleton
class Listener {
    static final String HEALTHCHECK = "/healthcheck";

    private static final Reply HEALTHY = new Reply(200, "text/plain", Map.of(), new byte[] {'O', 'K'});
    private static final System.Logger LOG = System.getLogger(Listener.class.getName());

    private static final long DRAIN_MILLIS = 20 * Time.SECOND;

    private final Vertx vertx;
    private final Settings settings;
    private final Edge edge;
    private final Budget budget;
    private final Connections connections;
    private final GrpcService grpc;

    Listener(Vertx vertx, Settings settings, Edge edge, Budget budget, Connections connections, GrpcService grpc) {
        this.grpc = grpc;
        this.vertx = vertx;
        this.settings = settings;
        this.edge = edge;
        this.budget = budget;
        this.connections = connections;
    }

    void open(@Observes StartupEvent event) {
        var options = new HttpServerOptions()
                .setHost(settings.host)
                .setPort(settings.port)
                .setHttp2ClearTextEnabled(false)
                .setMaxHeaderSize(BackPressure.LARGEST_HEADERS)
                .setMaxInitialLineLength(BackPressure.LONGEST_LINE);
        // One core is left for the collector and the table's client. Fewer loops also make larger batches.
        int usual = Math.max(1, Runtime.getRuntime().availableProcessors() - 1);
        int loops = Objects.requireNonNullElse(settings.eventLoops, usual);
        deploy(() -> new Port(options), loops);
        Integer grpcPort = settings.grpcPort;
        if (grpcPort != null) {
            deploy(() -> new GrpcPort(settings, grpcPort, grpc, connections), loops);
            LOG.log(System.Logger.Level.INFO, "Answering gRPC on " + settings.host + ":" + grpcPort);
        }
        vertx.setPeriodic(Connections.TICK_MILLIS, timer -> {
            connections.tick();
            budget.refuseOverdue();
        });
        LOG.log(System.Logger.Level.INFO, "Listening on " + options.getHost() + ":" + options.getPort());
    }

    void drain(@Observes ShutdownEvent event) {
        budget.drain(DRAIN_MILLIS);
    }

    private void deploy(Supplier<Verticle> port, int loops) {
        vertx.deployVerticle(port, new DeploymentOptions().setInstances(loops))
                .toCompletionStage()
                .toCompletableFuture()
                .join();
    }

    /** The console's libraries come from WebJars and from mvnpm, which each have their own folder. */
    private static boolean isLibrary(String path) {
        return path.startsWith("/webjars/") || path.startsWith("/_static/");
    }

    private void dispatch(HttpServerRequest http) {
        Replies.repeatTrace(http);
        Consumer<Reply> answer = reply -> Replies.send(http, reply);
        String path = Objects.toString(http.path(), "");
        if (path.startsWith("/q/") || path.startsWith("/console") || isLibrary(path) || path.equals("/")) {
            edge.serveOpen(http, path, answer, () -> toQuarkus(http));
            return;
        }
        if (path.equals(HEALTHCHECK) && http.method().equals(HttpMethod.GET)) {
            edge.serveOpen(
                    http,
                    path,
                    answer,
                    () -> answer.accept(budget.isDraining() ? Reply.problem(budget.refusal()) : HEALTHY));
            return;
        }
        Edge.Admitted admitted = edge.admit(http, answer);
        if (admitted == null) {
            return;
        }
        if (admitted.match().route() == Route.BACKUP || admitted.match().route() == Route.REPORT) {
            edge.serve(http, admitted, reply -> Chunks.end(http, reply));
        } else if (admitted.match().route().operation() == Operation.ADMIN) {
            Vertx.currentContext().putLocal(Edge.Admitted.class, admitted);
            toQuarkus(http);
        } else {
            edge.serve(http, admitted, answer);
        }
    }

    /** The public Router lacks what Quarkus puts in front of it, such as the safe context that RESTEasy needs. */
    private static void toQuarkus(HttpServerRequest http) {
        VertxHttpRecorder.getRootHandler().handle(http);
    }

    /** One event loop's share of the connections. */
    private final class Port extends AbstractVerticle {
        private final HttpServerOptions options;

        Port(HttpServerOptions options) {
            this.options = options;
        }

        @Override
        public void start(Promise<Void> started) {
            getVertx()
                    .createHttpServer(options)
                    .connectionHandler(http -> {
                        // A caller that resets its connection must not be able to fill the log.
                        http.exceptionHandler(
                                cause -> LOG.log(System.Logger.Level.DEBUG, "A connection failed", cause));
                        Connection.follow(http, context, connections);
                    })
                    .requestHandler(Listener.this::dispatch)
                    .invalidRequestHandler(Replies::refuseMalformed)
                    .listen()
                    .<Void>mapEmpty()
                    .onComplete(started);
        }
    }
}
