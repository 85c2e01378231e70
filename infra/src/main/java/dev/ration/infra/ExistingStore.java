package dev.ration.infra;

import dev.ration.problem.Problem;
import java.net.URI;
import java.util.List;
import org.jspecify.annotations.Nullable;
import software.amazon.awscdk.services.ec2.ISecurityGroup;
import software.amazon.awscdk.services.ec2.Peer;
import software.amazon.awscdk.services.ec2.Port;
import software.amazon.awscdk.services.secretsmanager.ISecret;

/**
 * A Redis or PostgreSQL of yours.
 *
 * @param url its address, without a password
 * @param password a secret whose whole text is the password
 * @param securityGroup its group, if the stack is to add the rule that lets Ration in
 * @param isPublic whether it is reached over the internet, and not inside the VPC
 */
public record ExistingStore(
        String url, @Nullable ISecret password, @Nullable ISecurityGroup securityGroup, boolean isPublic) {

    void check(String option, List<String> schemes, boolean inExistingVpc) {
        Addresses.check(option + ".url", url, schemes);
        if (!inExistingVpc && (!isPublic || securityGroup != null)) {
            throw Problem.invalid("cannot be reached from a new VPC: set vpc to one that reaches it, or set " + option
                            + ".public to true, with no securityGroup, if it is on the internet")
                    .at(option);
        }
    }

    Network.Destination destination(String name, int usualPort) {
        int port = URI.create(url).getPort();
        return new Network.Destination(
                name, securityGroup == null ? Peer.anyIpv4() : securityGroup, Port.tcp(port < 0 ? usualPort : port));
    }
}
