package dev.ration.redis;

import io.vertx.redis.client.Response;
import io.vertx.redis.client.impl.ZModem;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Which node serves which slot, as last heard. Shared by all event loops. */
final class Topology {
    private static final int SLOTS = 16_384;

    private final Map<String, Node> nodes = new ConcurrentHashMap<>();
    private final AtomicInteger turn = new AtomicInteger();
    private final Node seed;
    private volatile @Nullable Layout layout;

    /** A single server has no owners. */
    private record Layout(List<Node> owners, List<Node> members) {}

    Topology(String seed) {
        this.seed = nodes.computeIfAbsent(seed, Node::new);
    }

    /** By the Redis client's own CRC16, which is not in its public package. */
    static int slot(String key) {
        return ZModem.generate(key);
    }

    boolean isKnown() {
        return layout != null;
    }

    boolean isSingle() {
        Layout known = layout;
        return known != null && known.owners().isEmpty();
    }

    Node owner(String key) {
        Layout known = layout;
        return known == null || known.owners().isEmpty() ? seed : known.owners().get(slot(key));
    }

    List<Node> members() {
        Layout known = layout;
        return known == null ? List.of(seed) : known.members();
    }

    /** A node to ask for the layout: a different one each time, and one that answers if there is any. */
    Node informant() {
        List<Node> healthy =
                members().stream().filter(node -> !node.isFailing()).toList();
        return healthy.isEmpty() ? seed : healthy.get(Math.floorMod(turn.getAndIncrement(), healthy.size()));
    }

    /** The node that another names as {@code host:port}. One that does not know the host means its own. */
    Node named(String address, Node by) {
        int colon = address.lastIndexOf(':');
        String host = address.substring(0, colon);
        if (host.isEmpty() || host.equals("?")) {
            host = by.address().substring(0, by.address().lastIndexOf(':'));
        } else if (host.contains(":")) {
            host = "[" + host + "]";
        }
        return nodes.computeIfAbsent(host + address.substring(colon), Node::new);
    }

    void learnSingle() {
        layout = new Layout(List.of(), List.of(seed));
    }

    /** Takes in an answer to CLUSTER SLOTS. A slot that nobody owns is left to the informant to refuse. */
    void learnCluster(Response ranges, Node informant) {
        Node[] owners = new Node[SLOTS];
        Arrays.fill(owners, informant);
        for (Response range : ranges) {
            Response master = range.get(2);
            Node owner = named(
                    Objects.toString(master.get(0), "") + ":" + master.get(1).toInteger(), informant);
            Arrays.fill(owners, range.get(0).toInteger(), range.get(1).toInteger() + 1, owner);
        }
        layout = new Layout(List.of(owners), Stream.of(owners).distinct().toList());
    }
}
