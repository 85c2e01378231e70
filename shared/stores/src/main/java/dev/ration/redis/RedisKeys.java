package dev.ration.redis;

import dev.ration.flow.Ids;
import dev.ration.quota.Charge;
import dev.ration.quota.fast.Counter;
import dev.ration.terms.Terms;
import dev.ration.terms.subject.Subject;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Every key in Redis. Scripts are handed theirs, and build none.
 *
 * <p>A bucket is a hash tag: all of a subject's counters and claims share one, along with the set that lists which of
 * them changed. A single Redis has one bucket. A cluster has 256, each in its own slot. Which it is, is known once any
 * call has been answered.
 */
public final class RedisKeys {
    private static final int ON_A_CLUSTER = 256;

    /** The digit is the version of the layout in layout.lua. */
    private static final String COUNTER = "n1:";

    private final List<String> prefixes;
    private final String anyBucket;
    private final String rates;
    private final Commands redis;

    public RedisKeys(Commands redis) {
        this.redis = redis;
        rates = redis.key("rate1:{");
        prefixes = IntStream.range(0, ON_A_CLUSTER)
                .mapToObj(bucket -> redis.key("{q" + bucket + "}"))
                .toList();
        anyBucket = literal(redis.key("{q")) + "*}";
    }

    /** What the keys of one rate counter start with, which puts them in one slot. */
    public String rateTag(String counter) {
        return rates + counter + "}";
    }

    public String rate(String tag, String shape) {
        return tag + shape;
    }

    /** Marks a change of a rate counter as made. */
    public String rateChange(String tag, String name) {
        return tag + "changed:" + name;
    }

    public String rateReservation(String hash) {
        return rates + hash + "}reservation";
    }

    /** The callers that were counted most often in one stretch of time. All of these share a slot. */
    public String rateActivity(String list, long stretch) {
        return rates + "activity}" + list + ':' + stretch;
    }

    /** Never written. Asking for it finds out whether Redis is a cluster. */
    public String probe() {
        return redis.key("counters");
    }

    /** A pattern for SCAN that matches the subject's counters, and perhaps others. */
    public String countersOf(Subject subject) {
        return "*#" + literal(subject.name());
    }

    private static String literal(String text) {
        return text.replaceAll("[*?\\[\\]\\\\]", "\\\\$0");
    }

    public int buckets() {
        return isSingle() ? 1 : ON_A_CLUSTER;
    }

    public boolean isSingle() {
        return redis.isSingle();
    }

    public int bucket(Subject subject) {
        return isSingle() ? 0 : Math.floorMod(subject.name().hashCode(), ON_A_CLUSTER);
    }

    public String counter(Terms terms) {
        return counter(terms.subject(), terms.resource().name(), terms.window().startMillis());
    }

    public String counter(Counter counter) {
        return counter(counter.subject(), counter.resource(), counter.startMillis());
    }

    /** The subject comes last and a resource holds no {@code #}, so nothing needs escaping. */
    private String counter(Subject subject, String resource, long startMillis) {
        return prefixes.get(bucket(subject)) + COUNTER + resource + '#' + startMillis + '#' + subject.name();
    }

    /** A pattern for SCAN that matches the counters of every bucket. */
    public String anyCounter() {
        return anyBucket + COUNTER + '*';
    }

    /** A pattern for SCAN that matches the counters and all that is kept about them. */
    String anyInABucket() {
        return anyBucket + '*';
    }

    public boolean isCounter(int bucket, String key) {
        return key.startsWith(prefixes.get(bucket) + COUNTER);
    }

    public Counter parse(int bucket, String key) {
        String[] parts =
                key.substring(prefixes.get(bucket).length() + COUNTER.length()).split("#", 3);
        return new Counter(new Subject(parts[2]), parts[0], Long.parseLong(parts[1]));
    }

    public String changed(int bucket) {
        return prefixes.get(bucket) + "changed";
    }

    /** The notes of steps that were counted here, whose charges go on elsewhere. */
    public String begun(int bucket) {
        return prefixes.get(bucket) + "begun";
    }

    /** What became of such charges here. */
    public String ended(int bucket) {
        return prefixes.get(bucket) + "ended";
    }

    public String claim(int bucket, Charge.Claim claim) {
        return prefixes.get(bucket) + "c1:" + claim.id();
    }

    public String receipt(int bucket, String channel) {
        return prefixes.get(bucket) + "r1:" + channel;
    }

    public String erased(Subject subject) {
        return prefixes.get(bucket(subject)) + "erased:" + Ids.hash(subject.name());
    }

    /** The bucket of a counter's spread key, which is neither the counter's own nor that of another place. */
    public int spreadBucket(Counter counter, int place) {
        return (bucket(counter.subject()) + 1 + 15 * place) % ON_A_CLUSTER;
    }

    public String spread(Counter counter, int place) {
        return prefixes.get(spreadBucket(counter, place)) + "s1:" + Ids.hash(counter(counter));
    }
}
