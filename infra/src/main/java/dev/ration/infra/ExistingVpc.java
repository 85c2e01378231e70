package dev.ration.infra;

import dev.ration.problem.Problem;
import java.util.List;
import java.util.Set;
import software.amazon.awscdk.services.ec2.ISubnet;
import software.amazon.awscdk.services.ec2.IVpc;

/**
 * A VPC of yours. The stack adds no gateway or endpoint to it, since those change the routes and names of everything
 * else there. It checks instead that what you declare is enough.
 *
 * @param subnets private subnets, one in each of at least two zones
 * @param internet whether they reach the internet, as through a NAT gateway
 * @param endpoints the services that they reach through VPC endpoints, such as {@code dynamodb}
 */
public record ExistingVpc(IVpc vpc, List<ISubnet> subnets, boolean internet, Set<String> endpoints) {
    public ExistingVpc {
        check(subnets);
    }

    static void check(List<ISubnet> subnets) {
        long zones =
                subnets.stream().map(ISubnet::getAvailabilityZone).distinct().count();
        if (zones < 2 || zones < subnets.size()) {
            throw Problem.invalid("must be at least two, each in a zone of its own")
                    .at("vpc.subnets");
        }
    }

    void mustReach(List<String> services, List<String> needsOfInternet) {
        if (internet) {
            return;
        }
        if (!needsOfInternet.isEmpty()) {
            throw Problem.invalid("needs a way out of the VPC: route the subnets through a NAT gateway, and set"
                            + " vpc.internet to true")
                    .at(needsOfInternet.get(0));
        }
        List<String> missing = services.stream()
                .filter(service -> !endpoints.contains(service))
                .toList();
        if (!missing.isEmpty()) {
            throw Problem.invalid("lacks " + String.join(", ", missing) + ": give the VPC those endpoints and list"
                            + " them, or set vpc.internet to true if the subnets have a NAT gateway")
                    .at("vpc.endpoints");
        }
    }
}
