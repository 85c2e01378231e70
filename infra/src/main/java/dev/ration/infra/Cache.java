package dev.ration.infra;

import dev.ration.wire.Access;
import dev.ration.wire.Operation;
import java.util.List;
import org.jspecify.annotations.Nullable;
import software.amazon.awscdk.services.ec2.Port;
import software.amazon.awscdk.services.ec2.SecurityGroup;
import software.amazon.awscdk.services.elasticache.CfnServerlessCache;
import software.amazon.awscdk.services.elasticache.CfnUser;
import software.amazon.awscdk.services.elasticache.CfnUserGroup;
import software.amazon.awscdk.services.secretsmanager.ISecret;
import software.constructs.Construct;

/** Redis: ElastiCache Serverless for Valkey, which speaks only TLS, or else the one that the options name. */
final class Cache extends Construct {
    /** The primary's port, and the replicas' that the cluster also announces. */
    private static final Port PORTS = Port.tcpRange(6379, 6380);

    private final String url;
    private final @Nullable ISecret password;
    private final Network.Destination destination;

    Cache(Construct scope, RationProps props, Network network) {
        super(scope, "Cache");
        ExistingStore existing = props.redis;
        if (existing != null) {
            url = existing.url();
            password = existing.password();
            destination = existing.destination("Redis", 6379);
        } else {
            SecurityGroup group = network.closedGroup(this, "Group");
            password = Secrets.random(this, "Password", "The password of Ration's Redis user");
            CfnServerlessCache cache = create(props.name, password, network.subnetIds(), group);
            url = "rediss://" + props.name + "@" + cache.getAttrEndpointAddress() + ":" + cache.getAttrEndpointPort();
            destination = new Network.Destination("Redis", group, PORTS);
        }
    }

    void supply(Operation operation, Supplies supplies) {
        if (Access.of(operation).redis()) {
            supplies.variables.put("RATION_REDIS_URL", url);
            supplies.secret("RATION_REDIS_PASSWORD", password);
            supplies.destinations.add(destination);
        }
    }

    private CfnServerlessCache create(String name, ISecret secret, List<String> subnets, SecurityGroup group) {
        CfnUser user = CfnUser.Builder.create(this, "User")
                .engine("valkey")
                .userId(name)
                .userName(name)
                .accessString("on ~* +@all")
                // A reference that CloudFormation resolves: the password itself is in no template.
                .passwords(List.of(secret.getSecretValue().unsafeUnwrap()))
                .build();
        // A Valkey group needs no default user, and attaching it turns off the one that has no password.
        CfnUserGroup users = CfnUserGroup.Builder.create(this, "Users")
                .engine("valkey")
                .userGroupId(name)
                .userIds(List.of(user.getRef()))
                .build();
        return CfnServerlessCache.Builder.create(this, "Valkey")
                .engine("valkey")
                .majorEngineVersion("8")
                .serverlessCacheName(name)
                .userGroupId(users.getRef())
                .securityGroupIds(List.of(group.getSecurityGroupId()))
                // It takes two or three.
                .subnetIds(subnets.subList(0, Math.min(3, subnets.size())))
                .build();
    }
}
