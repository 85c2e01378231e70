package dev.ration.infra;

import dev.ration.problem.Problem;
import java.util.List;

/**
 * The server on Fargate.
 *
 * @param certificateArn an ACM certificate for the name that callers will use
 * @param allowFrom the IPv4 ranges that may connect
 * @param cpus for each task, which gets 2 GB of memory for each
 */
public record Fargate(String certificateArn, List<String> allowFrom, int minTasks, int maxTasks, int cpus) {
    public Fargate {
        if (allowFrom.isEmpty()) {
            throw Problem.invalid("must list the IPv4 ranges that may connect").at("server.allowFrom");
        }
        if (minTasks < 1 || maxTasks < minTasks) {
            throw Problem.invalid("must be from 1 to server.maxTasks, which is " + maxTasks)
                    .at("server.minTasks");
        }
        if (!List.of(1, 2, 4, 8, 16).contains(cpus)) {
            throw Problem.invalid("must be 1, 2, 4, 8 or 16").at("server.cpus");
        }
    }
}
