package dev.ration.table;

import static java.util.Objects.requireNonNullElse;

import dev.ration.flow.Ids;
import dev.ration.value.Texts;
import java.math.BigInteger;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Every key of the table is built, and taken apart, here. All of it is stored format, the numbers of shards included.
 * Callers' text only ever comes last in a partition or a sort key, so it needs no escaping.
 */
public final class TableKeys {
    /** What the partitions of subjects begin with, for a scan. */
    public static final String SUBJECTS = "subject#";
    /** What the partitions of accounts and their daily points begin with, for a scan. */
    public static final String ACCOUNTS = "account#";
    /** The queue of deliveries that were given up, which no job drains. */
    public static final String UNDELIVERED = "undelivered";
    /** Stands for the start of a window in the key of a level. */
    public static final long NO_WINDOW = -1;

    /** The resources, and the policies for types and plans. */
    public static final Range PLAN_POLICIES = Range.of("policies");

    public static final Range DOMAINS = Range.of("domains");
    public static final Range KEYS = Range.of("keys");
    public static final Range STAMPS = Range.of("stamps");
    public static final Range JOBS = Range.of("jobs");
    public static final Range TAKE_BACKS = Range.of("take-backs");
    public static final Range SET_ASIDE = Range.of("set-aside");
    /** Where release 0.1.0 kept all rules. */
    public static final Range UNMOVED_RULES = Range.of("rate-rules");

    public static final List<Range> AUDIT =
            IntStream.range(0, 8).mapToObj(shard -> Range.of("audit#" + shard)).toList();

    public static final Key RULE_INDEX = Key.alone("rules");
    public static final Key RULE_CAP = new Key("rules", "cap");
    public static final Key DOMAIN_CAP = Key.alone("cap-of-domains");
    public static final Key VERSIONS = Key.alone("versions");
    public static final Key KEY_CAP = Key.alone("cap-of-keys");
    public static final Key CHANNELS = Key.alone("channels");
    public static final Key UPGRADE = new Key("sweep#", "upgrade");
    /** There once the upgrade that fills the index of reports has been asked for. */
    public static final Key UPGRADE_BEGUN = Key.alone("upgrade-begun");

    /** There from the start of a restore to its end. */
    public static final Key RESTORE = Key.alone("restore");
    /** Read to see whether the table answers, and never written. */
    public static final Key PROBE = Key.alone("probe");

    private static final String CREDITS = "credits#";
    private static final String OWN_POLICIES = "subject-policies";
    private static final String POLICY = "policy#";
    private static final String WINDOW = "window#";
    private static final String LEVEL = "level";
    private static final int ACCOUNT_INDEX_SHARDS = 16;
    private static final int STAMP_ITEMS = 8;
    private static final int SEARCH_SHARDS = 16;
    private static final String LATER = "later#";

    /** How a subject is listed under its parent. A branch is a child that has children. */
    public enum Link {
        CHILD,
        BRANCH
    }

    /** Emails are ranked apart, so that a search which may not show them reads none, even into a page token. */
    public enum SearchBy {
        ID,
        EMAIL
    }

    /** Names an account, or a subject's resource. */
    public record Parts(String subject, String resource, long startMillis) {}

    /** Names a credit's account. */
    public record CreditParts(String subject, String resource, String name) {}

    private TableKeys() {}

    // Terms

    /** A subject's profile, own policies, grants, credits and open windows, which are read in one query. */
    public static Range subject(String subject) {
        return Range.of(SUBJECTS + subject);
    }

    public static Key profile(String subject) {
        return new Key(SUBJECTS + subject, "profile");
    }

    public static boolean isProfile(Key key) {
        return key.partition().startsWith(SUBJECTS) && key.sort().equals("profile");
    }

    public static Key ownPolicy(String subject, String resource) {
        return new Key(SUBJECTS + subject, POLICY + resource);
    }

    public static boolean isPolicy(Key key) {
        return key.sort().startsWith(POLICY);
    }

    public static Key openWindow(String subject, String resource) {
        return new Key(SUBJECTS + subject, WINDOW + resource);
    }

    public static boolean isOpenWindow(Key key) {
        return key.sort().startsWith(WINDOW);
    }

    /** Of an own policy or an open window. */
    public static String resourceOf(Key key) {
        return afterKind(key.sort());
    }

    public static Key grant(String subject, String id) {
        return new Key(SUBJECTS + subject, "grant#" + id);
    }

    public static boolean isGrant(Key key) {
        return key.sort().startsWith("grant#");
    }

    public static Key grantCap(String subject) {
        return new Key(SUBJECTS + subject, "cap-of-grants");
    }

    /** The subjects that have a grant of this id, each by {@link #nameOf name}. */
    public static Range grantHolders(String id) {
        return Range.of("grant#" + id);
    }

    public static Key grantHolder(String id, String subject) {
        return in(grantHolders(id), subject);
    }

    public static Key credit(String subject, String id) {
        return new Key(SUBJECTS + subject, "credit#" + id);
    }

    public static boolean isCredit(Key key) {
        return key.sort().startsWith("credit#");
    }

    public static Key creditCap(String subject) {
        return new Key(SUBJECTS + subject, "cap-of-credits");
    }

    public static Key resource(String name) {
        return in(PLAN_POLICIES, "resource#" + name);
    }

    public static Key planPolicy(String resource, String subjectType, @Nullable String plan) {
        return in(PLAN_POLICIES, POLICY + resource + "#" + subjectType + "#" + requireNonNullElse(plan, ""));
    }

    public static Range ownPolicyIndex(@Nullable String resource) {
        return resource == null ? Range.of(OWN_POLICIES) : Range.of(OWN_POLICIES, resource + "#");
    }

    public static Key ownPolicyEntry(String subject, String resource) {
        return new Key(OWN_POLICIES, resource + "#" + subject);
    }

    public static Key ownPolicyOf(Key entry) {
        String[] parts = entry.sort().split("#", 2);
        return ownPolicy(parts[1], parts[0]);
    }

    public static Range links(String parent) {
        return Range.of("children#" + parent);
    }

    public static Range links(String parent, Link kind) {
        return Range.of(links(parent).partition(), Texts.keyword(kind) + "#");
    }

    public static Key link(String parent, Link kind, String child) {
        return in(links(parent), Texts.keyword(kind) + "#" + child);
    }

    public static String childOf(Key link) {
        return afterKind(link.sort());
    }

    public static Key domain(String name) {
        return in(DOMAINS, name);
    }

    public static Key storedKey(String id) {
        return in(KEYS, id);
    }

    public static Key stamp(String stamp) {
        return in(STAMPS, Integer.toString(Math.floorMod(stamp.hashCode(), STAMP_ITEMS)));
    }

    // Quotas

    /** A subject's accounts and daily points. */
    public static Range accounts(String subject) {
        return Range.of(ACCOUNTS + subject);
    }

    /** Oldest first. */
    public static Range accounts(String subject, String resource) {
        return Range.of(ACCOUNTS + subject, resource + "#");
    }

    /** Those whose windows start between two instants, both included. */
    public static Range accounts(String subject, String resource, long fromMillis, long toMillis) {
        return between(account(subject, resource, fromMillis), account(subject, resource, toMillis));
    }

    /** What follows all the windows, or all the daily points, of one resource, given one of them. */
    public static Range accountsAfterAllLike(Key key) {
        return Range.of(key.partition()).startingAt(key.sort().replaceFirst("[0-9]*$", "") + "~");
    }

    public static Key account(String subject, String resource, long startMillis) {
        return new Key(
                ACCOUNTS + subject, resource + "#" + (startMillis == NO_WINDOW ? "" : Texts.sortable(startMillis)));
    }

    /** Null for an item that is not an account. */
    public static @Nullable Parts accountOf(Key key) {
        int split = key.sort().indexOf('#');
        if (!key.partition().startsWith(ACCOUNTS) || split < 0) {
            return null;
        }
        String start = key.sort().substring(split + 1);
        return new Parts(
                ownerOf(key), key.sort().substring(0, split), start.isEmpty() ? NO_WINDOW : Long.parseLong(start));
    }

    public static Range creditAccounts(String subject) {
        return Range.of(CREDITS + subject);
    }

    public static Key creditAccount(String subject, String resource, String name) {
        return in(creditAccounts(subject), resource + "#" + name);
    }

    /** Null for an item that is not a credit's account. */
    public static @Nullable CreditParts creditAccountOf(Key key) {
        if (!key.partition().startsWith(CREDITS)) {
            return null;
        }
        String[] parts = key.sort().split("#", 2);
        return new CreditParts(ownerOf(key), parts[0], parts[1]);
    }

    /** The index of a resource's credits. */
    public static Range creditEntries(String resource) {
        return Range.of("credited#" + resource);
    }

    public static Key creditEntry(String subject, String resource, String name) {
        return in(creditEntries(resource), name + "#" + subject);
    }

    public static CreditParts creditOfEntry(Key entry) {
        String[] parts = entry.sort().split("#", 2);
        return new CreditParts(parts[1], ownerOf(entry), parts[0]);
    }

    /** A lane's name is random, so it needs no subject. */
    public static Key lane(String name) {
        return Key.alone("lane#" + name);
    }

    public static Key dailyPoint(String subject, String resource, long dayMillis) {
        return new Key(ACCOUNTS + subject, resource + "@" + Texts.sortable(dayMillis));
    }

    /** Those of the days that start between two instants, both included. */
    public static Range dailyPoints(String subject, String resource, long fromMillis, long toMillis) {
        return between(dailyPoint(subject, resource, fromMillis), dailyPoint(subject, resource, toMillis));
    }

    public static long dayMillisOf(Key point) {
        return Long.parseLong(point.sort().substring(point.sort().indexOf('@') + 1));
    }

    public static Key accountEntry(String subject, String resource, long startMillis) {
        return new Key(
                accountIndex(resource, Math.floorMod(subject.hashCode(), ACCOUNT_INDEX_SHARDS)),
                (startMillis == NO_WINDOW ? LEVEL : Texts.sortable(startMillis)) + "#" + subject);
    }

    /** One range for each shard: the entries of windows from an instant on, or with {@link #NO_WINDOW} of levels. */
    public static List<Range> accountEntries(String resource, long fromMillis) {
        return IntStream.range(0, ACCOUNT_INDEX_SHARDS)
                .mapToObj(shard -> accountIndex(resource, shard))
                .map(partition -> fromMillis == NO_WINDOW
                        ? Range.of(partition, LEVEL)
                        : new Range(partition, Texts.sortable(fromMillis), LEVEL, false))
                .toList();
    }

    public static Parts accountOfEntry(String resource, Key entry) {
        String[] parts = entry.sort().split("#", 2);
        return new Parts(parts[1], resource, parts[0].equals(LEVEL) ? NO_WINDOW : Long.parseLong(parts[0]));
    }

    /** The idempotency key of an account's nth correction, within its subject. */
    public static String correctionId(Key account, long number) {
        return account.sort() + "#" + number;
    }

    public static String noticeId(Key account, String which) {
        return Ids.hash(account.partition(), account.sort(), which);
    }

    public static Key reservation(String hash) {
        return Key.alone("reservation#" + hash);
    }

    public static Key event(String subject, String id) {
        return Key.alone("event#" + Ids.hash(subject, id));
    }

    public static Key outageClaim(String id) {
        return Key.alone("outage-claim#" + id);
    }

    public static Key takeBack(String id) {
        return in(TAKE_BACKS, id);
    }

    public static Key checkpoint(String streamShard) {
        return Key.alone("shard#" + streamShard);
    }

    public static Key setAside(BigInteger position, int index, String streamShard) {
        return in(SET_ASIDE, position + "#" + index + "#" + streamShard);
    }

    // Reports and search

    /** All that ranks a subject and its accounts, but for the email, which its profile ranks. */
    public static Range reportEntries(String subject) {
        return Range.of("report#" + Ids.hash(subject));
    }

    /** Says that a subject is being deleted, without keeping its name. */
    public static Key deletionMark(String subject, boolean blocksToo) {
        return new Key(deletion(subject), blocksToo ? "with-blocks" : "keeping-blocks");
    }

    /** The accounts that a deletion under way has found. */
    public static Range accountLists(String subject) {
        return Range.of(deletion(subject), "accounts#");
    }

    public static Key accountList(String subject, String content) {
        return new Key(deletion(subject), "accounts#" + Ids.hash(content));
    }

    private static String deletion(String subject) {
        return "deletion#" + Ids.hash(subject);
    }

    /** Asks for a look at a deleted subject's entries, without keeping its name. */
    public static Key recheck(String subject) {
        return Key.alone("recheck#" + Ids.hash(subject));
    }

    public static boolean isRecheck(Key key) {
        return key.partition().startsWith("recheck#");
    }

    public static Range reportEntriesOf(Key recheck) {
        return Range.of("report#" + ownerOf(recheck));
    }

    /** Null for the entry of an id. */
    public static @Nullable Parts accountOfReportEntry(String subject, Key entry) {
        return accountOf(new Key(ACCOUNTS + subject, afterKind(entry.sort())));
    }

    public static Key reportEntry(String subject, Enum<?> order, String resource, long startMillis) {
        return in(
                reportEntries(subject),
                Texts.keyword(order) + "#"
                        + account(subject, resource, startMillis).sort());
    }

    public static Key searchEntry(String subject) {
        return in(reportEntries(subject), "id");
    }

    /** Lists a ranking as being in use. */
    public static Key ranking(String resource, long startMillis, long endMillis, String type, int shard) {
        return new Key(
                "rankings#" + resource,
                rankingStart(startMillis) + "#" + (startMillis == NO_WINDOW ? "" : endMillis + "#") + type + "#"
                        + shard);
    }

    /** Those whose windows start between two instants, both included, or with {@link #NO_WINDOW} those of levels. */
    public static Range rankings(String resource, long fromMillis, long toMillis) {
        return new Range("rankings#" + resource, rankingStart(fromMillis), rankingStart(toMillis) + "~", false);
    }

    /** A partition of the rank index. */
    public static String rankingName(Key ranking, Enum<?> order) {
        return Texts.keyword(order) + "#" + ownerOf(ranking) + "#" + ranking.sort();
    }

    public static String searchRanking(SearchBy by, String subject) {
        return searchRanking(by, Math.floorMod(subject.hashCode(), SEARCH_SHARDS));
    }

    public static List<String> searchRankings(SearchBy by) {
        return IntStream.range(0, SEARCH_SHARDS)
                .mapToObj(shard -> searchRanking(by, shard))
                .toList();
    }

    /** In the rank index, with both bounds included. */
    public static Range ranks(String ranking, String from, String to) {
        return new Range(ranking, from.isEmpty() ? " " : from, to, false).inRankIndex();
    }

    // Rate rules

    public static Range ruleShard(int shard) {
        return Range.of(ruleShardName(shard));
    }

    /** Also names the shard's stamp. */
    public static String ruleShardName(int shard) {
        return "rules#" + shard;
    }

    /** In a {@link #ruleShard}, or among the {@link #UNMOVED_RULES}. */
    public static Key rule(Range shard, String api, @Nullable String user, @Nullable String plan) {
        return in(shard, Ids.hash(requireNonNullElse(user, "")) + Ids.hash(api, requireNonNullElse(plan, "")));
    }

    public static Range rulesOf(Range shard, String user) {
        return Range.of(shard.partition(), Ids.hash(user));
    }

    // Jobs

    public static Key job(String name) {
        return in(JOBS, name);
    }

    public static Range leases(String queue) {
        return Range.of("leases#" + queue);
    }

    public static Key lease(String queue, int shard) {
        return in(leases(queue), Integer.toString(shard));
    }

    /** A branch is drained apart from the rest of its job's queue. */
    public static String queue(Enum<?> job, String branch) {
        return Texts.keyword(job) + (branch.isEmpty() ? "" : "." + branch);
    }

    /** A partition of the due index. */
    public static String queueShard(String queue, int shard) {
        return queue + "#" + shard;
    }

    public static int shardOf(Key key, int shards) {
        return Math.floorMod(key.partition().hashCode(), shards);
    }

    /** Differs between the keys of one shard. */
    public static int hashWithinShard(Key key, int shards) {
        return key.partition().hashCode() / shards + key.sort().hashCode();
    }

    public static Range reviews(String subject) {
        return Range.of("review#" + subject);
    }

    public static Key review(String subject, long atMillis) {
        return in(reviews(subject), Texts.sortable(atMillis));
    }

    public static Key resourceWalk(String resource) {
        return Key.alone("sweep#" + resource);
    }

    public static Key descendantsWalk(String subject) {
        return new Key("sweep#" + subject, "descendants");
    }

    /** Asks for a walk once more, when it falls due. */
    public static Key later(Key walk) {
        return new Key(LATER + walk.partition(), walk.sort());
    }

    /** Null for a key that is not a {@link #later} one. */
    public static @Nullable Key walkOf(Key later) {
        return later.partition().startsWith(LATER) ? new Key(ownerOf(later), later.sort()) : null;
    }

    /** Of a resource's accounts, of a subject's descendants, or the {@link #UPGRADE}. */
    public static boolean isWalk(Key key) {
        return key.partition().startsWith("sweep#");
    }

    // Notifications, audit and reconciliation

    /** A subject's notifications and their deliveries. */
    public static Range notifications(String subject) {
        return Range.of("notifications#" + subject);
    }

    public static Key notificationId(String subject, String id) {
        return in(notifications(subject), "id#" + id);
    }

    public static Key notification(String subject, long atMillis, String id) {
        return in(notifications(subject), "at#" + Texts.sortable(atMillis) + id);
    }

    public static Range notificationsByTime(String subject) {
        return Range.of(notifications(subject).partition(), "at#");
    }

    public static Range notificationsSince(String subject, long millis) {
        return notificationsByTime(subject)
                .startingAt(notification(subject, millis, "").sort());
    }

    public static Key delivery(String subject, String channel, String id) {
        return in(notifications(subject), "to#" + channel + "#" + id);
    }

    /** A delivery's key as one text, for a page token. */
    public static String deliveryText(Key delivery) {
        return delivery.sort() + " " + delivery.partition();
    }

    /** Null if the text is not that of a delivery. */
    public static @Nullable Key deliveryOf(String text) {
        String[] parts = text.split(" ", 2);
        return text.matches("(?s)to#\\S{1,200} notifications#.+") ? new Key(parts[1], parts[0]) : null;
    }

    public static Key auditEntry(String id) {
        return in(AUDIT.get(Math.floorMod(id.hashCode(), AUDIT.size())), id);
    }

    /** Of a shard of the audit, or of a subject's mentions: the entries from an instant, up to another. */
    public static Range entriesDuring(Range entries, long fromMillis, long toMillis) {
        return new Range(entries.partition(), Texts.sortable(fromMillis), Texts.sortable(toMillis), false);
    }

    public static boolean isAuditEntry(Key key) {
        return key.partition().startsWith("audit#");
    }

    /** The ids of the audit's entries that name a subject. */
    public static Range mentions(String subject) {
        return Range.of("mentions#" + subject);
    }

    public static Key mention(String subject, String entryId) {
        return in(mentions(subject), entryId);
    }

    public static Key reconciliation(boolean dryRun) {
        return new Key("reconciliation", dryRun ? "dry" : "real");
    }

    public static Range drifts(boolean dryRun) {
        return Range.of(dryRun ? "drifts#dry" : "drifts");
    }

    public static Range drifts(boolean dryRun, String subject) {
        return Range.of(drifts(dryRun).partition(), Ids.hash(subject) + "#");
    }

    /** Hashed, so that the writes of a large run spread over the partition's range. */
    public static Key drift(boolean dryRun, String subject, String resource) {
        return in(drifts(dryRun), Ids.hash(subject) + "#" + resource);
    }

    /** A row of the source, in the form in which a run saves its place. */
    public static Key sourcePlace(String subject, String resource) {
        return new Key(subject, resource);
    }

    public static Parts sourceRowOf(Key place) {
        return new Parts(place.partition(), place.sort(), NO_WINDOW);
    }

    // Any kind

    /** What a partition is named for: a subject, a walk's resource, a reservation's hash. */
    public static String ownerOf(Key key) {
        return afterKind(key.partition());
    }

    /** Which item of a plain list this is: a job's name, a lease's shard, a grant's holder, an audit entry's id. */
    public static String nameOf(Key key) {
        return key.sort();
    }

    private static String accountIndex(String resource, int shard) {
        return "accounts#" + resource + "#" + shard;
    }

    private static String rankingStart(long startMillis) {
        return startMillis == NO_WINDOW ? LEVEL : Texts.sortable(startMillis);
    }

    private static String searchRanking(SearchBy by, int shard) {
        return "search#" + Texts.keyword(by) + "#" + shard;
    }

    private static String afterKind(String part) {
        return part.substring(part.indexOf('#') + 1);
    }

    private static Key in(Range range, String sort) {
        return new Key(range.partition(), sort);
    }

    /** Of two keys in one partition, both included. */
    public static Range between(Key first, Key last) {
        return new Range(first.partition(), first.sort(), last.sort(), false);
    }
}
