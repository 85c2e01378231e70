package dev.ration.infra;

import dev.ration.value.Texts;
import dev.ration.wire.Role;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import software.amazon.awscdk.Duration;
import software.amazon.awscdk.services.applicationautoscaling.EnableScalingProps;
import software.amazon.awscdk.services.ec2.Peer;
import software.amazon.awscdk.services.ec2.SubnetSelection;
import software.amazon.awscdk.services.ec2.SubnetType;
import software.amazon.awscdk.services.ecs.AwsLogDriverProps;
import software.amazon.awscdk.services.ecs.Cluster;
import software.amazon.awscdk.services.ecs.ContainerDefinitionOptions;
import software.amazon.awscdk.services.ecs.ContainerImage;
import software.amazon.awscdk.services.ecs.ContainerInsights;
import software.amazon.awscdk.services.ecs.CpuUtilizationScalingProps;
import software.amazon.awscdk.services.ecs.DeploymentCircuitBreaker;
import software.amazon.awscdk.services.ecs.FargateService;
import software.amazon.awscdk.services.ecs.FargateTaskDefinition;
import software.amazon.awscdk.services.ecs.LogDriver;
import software.amazon.awscdk.services.ecs.PortMapping;
import software.amazon.awscdk.services.ecs.Secret;
import software.amazon.awscdk.services.elasticloadbalancingv2.AddApplicationTargetsProps;
import software.amazon.awscdk.services.elasticloadbalancingv2.ApplicationListener;
import software.amazon.awscdk.services.elasticloadbalancingv2.ApplicationLoadBalancer;
import software.amazon.awscdk.services.elasticloadbalancingv2.ApplicationProtocol;
import software.amazon.awscdk.services.elasticloadbalancingv2.ApplicationTargetGroup;
import software.amazon.awscdk.services.elasticloadbalancingv2.BaseApplicationListenerProps;
import software.amazon.awscdk.services.elasticloadbalancingv2.HealthCheck;
import software.amazon.awscdk.services.elasticloadbalancingv2.HttpCodeTarget;
import software.amazon.awscdk.services.elasticloadbalancingv2.ListenerCertificate;
import software.amazon.awscdk.services.elasticloadbalancingv2.SslPolicy;
import software.amazon.awscdk.services.secretsmanager.ISecret;
import software.constructs.Construct;

/** The long-lived server on Fargate, behind an HTTPS load balancer, on the same stores as the functions. */
final class Server extends Construct {
    private static final int PORT = 8080;

    private final Map<Role, ISecret> keys = new EnumMap<>(Role.class);
    private final ApplicationLoadBalancer balancer;
    private final ApplicationTargetGroup targets;

    Server(
            Construct scope,
            RationProps props,
            Fargate options,
            Network network,
            ContainerImage image,
            Supplies supplies) {
        super(scope, "Server");
        for (Role role : Role.values()) {
            String keyword = Texts.keyword(role);
            ISecret key = Secrets.random(this, keyword + "Key", "The " + keyword + " key of Ration's server");
            keys.put(role, key);
            supplies.secret("RATION_" + role.name() + "_KEY", key);
        }
        // The functions run the jobs, and the alarms watch those.
        supplies.variables.put("RATION_SCHEDULE", "off");
        // The load balancer may take any address in the VPC.
        supplies.variables.merge(
                "RATION_TRUSTED_PROXIES", network.vpc().getVpcCidrBlock(), (given, own) -> given + "," + own);
        FargateService service = FargateService.Builder.create(this, "Service")
                .cluster(Cluster.Builder.create(this, "Cluster")
                        .vpc(network.vpc())
                        .containerInsightsV2(ContainerInsights.ENABLED)
                        .build())
                .taskDefinition(task(props, options, image, supplies))
                .vpcSubnets(network.subnets())
                .securityGroups(List.of(network.group("Server", supplies.destinations)))
                .minHealthyPercent(100)
                .circuitBreaker(
                        DeploymentCircuitBreaker.builder().rollback(true).build())
                .build();
        network.openBefore(service, supplies.destinations);
        service.autoScaleTaskCount(EnableScalingProps.builder()
                        .minCapacity(options.minTasks())
                        .maxCapacity(options.maxTasks())
                        .build())
                .scaleOnCpuUtilization(
                        "Cpu",
                        CpuUtilizationScalingProps.builder()
                                .targetUtilizationPercent(50)
                                .build());
        balancer = balancer(network, props.vpc == null);
        targets = listen(options, service);
    }

    ApplicationLoadBalancer balancer() {
        return balancer;
    }

    Map<Role, ISecret> keys() {
        return keys;
    }

    void watch(Alarms alarms) {
        alarms.onAny(
                "server-errors",
                targets.getMetrics().httpCodeTarget(HttpCodeTarget.TARGET_5XX_COUNT),
                "The server gave 5xx answers.");
        alarms.onAny("server-unhealthy", targets.getMetrics().unhealthyHostCount(), "A task is not ready.");
    }

    private FargateTaskDefinition task(RationProps props, Fargate options, ContainerImage image, Supplies supplies) {
        FargateTaskDefinition task = FargateTaskDefinition.Builder.create(this, "Task")
                .cpu(options.cpus() * 1024)
                .memoryLimitMiB(options.cpus() * 2048)
                .build();
        Map<String, Secret> secrets = new TreeMap<>();
        supplies.secrets.forEach((variable, secret) -> secrets.put(variable, Secret.fromSecretsManager(secret)));
        task.addContainer(
                "server",
                ContainerDefinitionOptions.builder()
                        .image(image)
                        .environment(supplies.variables)
                        .secrets(secrets)
                        .portMappings(List.of(
                                PortMapping.builder().containerPort(PORT).build()))
                        .logging(LogDriver.awsLogs(AwsLogDriverProps.builder()
                                .logGroup(props.logGroup(this, "Logs"))
                                .streamPrefix("server")
                                .build()))
                        .build());
        supplies.grantTo(task.getTaskRole());
        Nag.except(task, "ECS2", "The plain variables hold names and settings. Every credential is a secret.");
        Nag.exceptWildcard(task, "^Resource::\\*$", "ecr:GetAuthorizationToken takes no resource.");
        return task;
    }

    /** Nothing else lives in the stack's own VPC, so there the callers come from outside. */
    private ApplicationLoadBalancer balancer(Network network, boolean internetFacing) {
        var outside = SubnetSelection.builder().subnetType(SubnetType.PUBLIC).build();
        ApplicationLoadBalancer created = ApplicationLoadBalancer.Builder.create(this, "Balancer")
                .vpc(network.vpc())
                .vpcSubnets(internetFacing ? outside : network.subnets())
                .internetFacing(internetFacing)
                .dropInvalidHeaderFields(true)
                .build();
        Nag.except(created, "ELB2", "Paths and queries hold subjects' names, which could not be erased from a log.");
        return created;
    }

    private ApplicationTargetGroup listen(Fargate options, FargateService service) {
        ApplicationListener listener = balancer.addListener(
                "Https",
                BaseApplicationListenerProps.builder()
                        .protocol(ApplicationProtocol.HTTPS)
                        .sslPolicy(SslPolicy.RECOMMENDED_TLS)
                        .certificates(List.of(ListenerCertificate.fromArn(options.certificateArn())))
                        .open(false)
                        .build());
        options.allowFrom().forEach(range -> listener.getConnections().allowDefaultPortFrom(Peer.ipv4(range)));
        if (options.allowFrom().contains("0.0.0.0/0")) {
            Nag.except(balancer, "EC23", "server.allowFrom asks for it, and every call needs a key.");
        }
        return listener.addTargets(
                "Tasks",
                AddApplicationTargetsProps.builder()
                        .protocol(ApplicationProtocol.HTTP)
                        .port(PORT)
                        .targets(List.of(service))
                        .deregistrationDelay(Duration.seconds(30))
                        .healthCheck(HealthCheck.builder()
                                .path("/q/health/ready")
                                .interval(Duration.seconds(10))
                                .healthyThresholdCount(2)
                                .build())
                        .build());
    }
}
