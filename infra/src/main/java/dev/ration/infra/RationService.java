package dev.ration.infra;

import dev.ration.wire.Operation;
import dev.ration.wire.Role;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import software.amazon.awscdk.Stack;
import software.amazon.awscdk.services.apigatewayv2.HttpApi;
import software.amazon.awscdk.services.dynamodb.ITableV2;
import software.amazon.awscdk.services.elasticloadbalancingv2.IApplicationLoadBalancer;
import software.amazon.awscdk.services.iam.IManagedPolicy;
import software.amazon.awscdk.services.kinesis.IStream;
import software.amazon.awscdk.services.secretsmanager.ISecret;
import software.amazon.awscdk.services.sns.ITopic;
import software.constructs.Construct;

/**
 * All of Ration on AWS, for use in any stack. A wrong or missing option throws a {@link Problem} that says what to
 * set.
 */
public final class RationService extends Construct {
    private final RationProps props;
    private final Storage storage;
    private final Cache cache;
    private final Channels channels;
    private final Gateway gateway;
    private final EventStream events;
    private final Alarms alarms;
    private final @Nullable Server server;

    public RationService(Construct scope, String id, RationProps props) {
        super(scope, id);
        this.props = props;
        props.check(Stack.of(this).getRegion());
        List<Map<String, String>> limits = props.limits == null ? List.of() : Limits.calls(props.limits);

        var artifacts = new Artifacts(this, props);
        var network = new Network(this, props);
        storage = new Storage(this, props.replicaRegion);
        cache = new Cache(this, props, network);
        channels = new Channels(this, props);
        var functions = new Functions(this, props, network, artifacts, this::suppliesFor);
        gateway = new Gateway(this, props, functions);
        events = new EventStream(this, functions.get(Operation.AGGREGATE), gateway);
        var schedules = new Schedules(this, functions);
        if (!limits.isEmpty()) {
            new Limits(this, props, limits, functions.get(Operation.ADMIN));
        }
        server = props.server == null
                ? null
                : new Server(
                        this, props, props.server, network, artifacts.serverImage(), suppliesFor(Operation.values()));

        var figures = new Figures(props.name, storage.table());
        alarms = new Alarms(this, props);
        alarms.watchRequests(functions, gateway.api(), figures);
        alarms.watchJobs(schedules, figures);
        alarms.watchStream(functions.get(Operation.AGGREGATE), figures);
        if (server != null) {
            server.watch(alarms);
        }
        new Overview(this, functions, gateway.api(), figures, alarms.all());
    }

    public HttpApi api() {
        return gateway.api();
    }

    /** The policy to attach to a caller's IAM role. */
    public IManagedPolicy policy(Role role) {
        return gateway.policy(role);
    }

    public ITableV2 table() {
        return storage.table();
    }

    /** Takes usage events. */
    public IStream stream() {
        return events.stream();
    }

    public ITopic notificationTopic() {
        return channels.topic();
    }

    public ITopic alarmTopic() {
        return alarms.topic();
    }

    public Optional<IApplicationLoadBalancer> serverBalancer() {
        return Optional.ofNullable(server).map(Server::balancer);
    }

    /** The secrets that hold the server's bearer keys. Empty without the server. */
    public Map<Role, ISecret> serverKeys() {
        return server == null ? Map.of() : server.keys();
    }

    private Supplies suppliesFor(Operation... operations) {
        var supplies = new Supplies();
        supplies.variables.putAll(props.environment);
        for (Operation operation : operations) {
            storage.supply(operation, supplies);
            cache.supply(operation, supplies);
            channels.supply(operation, supplies);
            if (operation == Operation.RECONCILE && props.source != null) {
                supplies.variables.put("RATION_SOURCE_URL", props.source.url());
                supplies.secret("RATION_SOURCE_PASSWORD", props.source.password());
                supplies.secret("RATION_SOURCE_CA", props.sourceCa);
                supplies.destinations.add(props.source.destination("Source", 5432));
            }
        }
        return supplies;
    }
}
