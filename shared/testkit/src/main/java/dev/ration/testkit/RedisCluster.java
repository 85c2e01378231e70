package dev.ration.testkit;

import java.util.ArrayList;
import java.util.List;

/** A real Redis cluster. Each of its {@link #nodes} can also be killed, frozen and restarted by itself. */
public final class RedisCluster implements AutoCloseable {
    private static final int SLOTS = 16_384;
    private static final String[] OPTIONS = {
        "--cluster-enabled", "yes", "--cluster-node-timeout", "3000", "--repl-diskless-sync-delay", "0"
    };

    private final List<RedisServer> nodes = new ArrayList<>();

    private RedisCluster() {}

    /** Starts a cluster with its slots spread evenly. A replica takes over only where there are three masters or more. */
    public static RedisCluster start(int masters, int replicasEach) {
        RedisCluster cluster = new RedisCluster();
        try {
            cluster.form(masters, replicasEach);
            return cluster;
        } catch (RuntimeException e) {
            cluster.close();
            throw e;
        }
    }

    /** The first node, from which a client learns of the rest. */
    public String url() {
        return nodes.get(0).url();
    }

    /** The nodes that began as masters, in the order of their slots, and then the replicas. */
    public List<RedisServer> nodes() {
        return List.copyOf(nodes);
    }

    public void kill() {
        nodes.forEach(RedisServer::kill);
    }

    public void freeze() {
        nodes.forEach(RedisServer::freeze);
    }

    public void thaw() {
        nodes.forEach(RedisServer::thaw);
    }

    public void restart() {
        kill();
        nodes.forEach(RedisServer::restart);
        awaitHealthy();
    }

    /** Waits until every living node serves. */
    public void awaitHealthy() {
        nodes.stream()
                .filter(RedisServer::isAlive)
                .forEach(node -> awaitReply(node, "cluster_state:ok", "CLUSTER", "INFO"));
    }

    @Override
    public void close() {
        nodes.forEach(RedisServer::close);
    }

    private void form(int masters, int replicasEach) {
        for (int i = 0; i < masters * (1 + replicasEach); i++) {
            RedisServer node = RedisServer.start(OPTIONS);
            node.cli("CLUSTER", "SET-CONFIG-EPOCH", "" + (i + 1));
            if (i < masters) {
                assignSlots(node, SLOTS * i / masters, SLOTS * (i + 1) / masters);
            }
            nodes.forEach(peer -> node.cli("CLUSTER", "MEET", Ports.HOST, "" + peer.port()));
            nodes.add(node);
        }
        for (int i = masters; i < nodes.size(); i++) {
            replicate(nodes.get(i), nodes.get(i % masters));
        }
        awaitHealthy();
    }

    private static void assignSlots(RedisServer master, int from, int until) {
        List<String> command = new ArrayList<>(List.of("CLUSTER", "ADDSLOTS"));
        for (int slot = from; slot < until; slot++) {
            command.add("" + slot);
        }
        master.cli(command.toArray(String[]::new));
    }

    /** A replica can win a failover only once it has its master's data and every node knows whose replica it is. */
    private void replicate(RedisServer replica, RedisServer master) {
        String masterId = master.cli("CLUSTER", "MYID");
        awaitReply(replica, "OK", "CLUSTER", "REPLICATE", masterId);
        awaitReply(replica, "master_link_status:up", "INFO", "replication");
        nodes.forEach(node -> awaitReply(node, replica.address() + "@", "CLUSTER", "REPLICAS", masterId));
    }

    private static void awaitReply(RedisServer node, String expected, String... command) {
        LocalServer.waitUntil(
                node.address() + " answers " + expected, () -> node.cli(command).contains(expected));
    }
}
