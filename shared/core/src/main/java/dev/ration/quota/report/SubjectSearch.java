package dev.ration.quota.report;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.ration.flow.Ids;
import dev.ration.flow.Steps;
import dev.ration.flow.Time;
import dev.ration.table.Condition;
import dev.ration.table.Item;
import dev.ration.table.Listing;
import dev.ration.table.PageTokens;
import dev.ration.table.Range;
import dev.ration.table.Schema;
import dev.ration.table.Table;
import dev.ration.table.TableKeys;
import dev.ration.table.TableKeys.SearchBy;
import dev.ration.table.Update;
import dev.ration.terms.subject.Profile;
import dev.ration.terms.subject.Subject;
import io.smallrye.mutiny.Uni;
import java.net.URLEncoder;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Finds subjects by the start of their id or their email. An id is ranked by an item of its own, which is written before
 * the profile or the account that it points to. An email is ranked by the profile itself, so the two cannot differ.
 */
public final class SubjectSearch {
    /** A rank has at most 1 KB. What a longer text matches is checked afterwards. */
    private static final int LONGEST = 300;

    private final Table table;
    private final long keptMillis;

    SubjectSearch(Table table, long keptMillis) {
        this.table = table;
        this.keptMillis = keptMillis;
    }

    /** The attributes that rank a profile by its email. They are null if it has none. */
    public static Map<String, @Nullable Object> byEmail(Subject subject, @Nullable String email) {
        Map<String, @Nullable Object> attributes = new HashMap<>();
        attributes.put(Schema.RANKING, email == null ? null : TableKeys.searchRanking(SearchBy.EMAIL, subject.name()));
        attributes.put(Schema.RANK, email == null ? null : rank(email, subject, "email"));
        return attributes;
    }

    /** For a subject that has a profile or a level, with {@link Time#NEVER}, or else a window that ends. */
    public Uni<Void> enter(Subject subject, long untilMillis) {
        Update entry = new Update(TableKeys.searchEntry(subject.name()))
                .set(ReportRow.SUBJECT, subject.name())
                .set(Schema.RANKING, TableKeys.searchRanking(SearchBy.ID, subject.name()))
                .set(Schema.RANK, rank(id(subject), subject, "id"))
                .repeatable();
        if (untilMillis == Time.NEVER) {
            return table.update(entry.remove(Schema.TTL)).replaceWithVoid();
        }
        long lapse = untilMillis + keptMillis;
        return table.update(entry.lapseAfter(lapse)
                        .when(Condition.any(
                                Condition.missing(), new Condition.AtMost(Schema.TTL, lapse / Time.SECOND))))
                .replaceWithVoid();
    }

    /** In the order of what matched. Text such as {@code user:an} also finds the ids of that type that start so. */
    public Uni<Listing<Profile>> find(String text, boolean emailsToo, @Nullable String next, int most) {
        String wanted = folded(text);
        String after = next == null ? "" : PageTokens.decode(next) + " ";
        String whole = start(wanted);
        String id = start(wanted.substring(wanted.indexOf(':') + 1));
        Stream<String> starts = whole.startsWith(id) ? Stream.of(id) : Stream.of(whole, id);
        List<Range> ranges = starts.filter(start -> after.compareTo(start + Order.END) <= 0)
                .flatMap(start -> (emailsToo ? Stream.of(SearchBy.values()) : Stream.of(SearchBy.ID))
                        .flatMap(by -> TableKeys.searchRankings(by).stream())
                        .map(ranking -> TableKeys.ranks(
                                ranking, after.compareTo(start) > 0 ? after : start, start + Order.END)))
                .toList();
        return Merge.first(table, ranges, most)
                .chain(page -> Steps.found(page.items(), hit -> match(hit, wanted))
                        .map(found -> {
                            Item last = page.last();
                            return new Listing<>(found, last == null ? null : PageTokens.encode(Merge.rank(last)));
                        }));
    }

    /** Takes back an entry that was written while its subject was being deleted. */
    public Uni<Void> withdraw(Subject subject) {
        return known(subject)
                .chain(profile ->
                        profile.isPresent() ? Steps.done() : table.delete(TableKeys.searchEntry(subject.name())));
    }

    /** A subject that matches by both is given for its id. */
    private Uni<Optional<Profile>> match(Item hit, String wanted) {
        var subject = new Subject(
                TableKeys.isProfile(hit.key()) ? TableKeys.ownerOf(hit.key()) : hit.text(ReportRow.SUBJECT));
        boolean byId = folded(id(subject)).startsWith(wanted)
                || (wanted.contains(":") && folded(subject.name()).startsWith(wanted));
        if (!TableKeys.isProfile(hit.key())) {
            return byId ? known(subject) : Steps.nothing();
        }
        Profile profile = Profile.read(subject, hit);
        return Steps.just(Optional.of(profile)
                .filter(found -> !byId && folded(String.valueOf(found.email())).startsWith(wanted)));
    }

    /** An empty profile for a subject that has only usage, and nothing for one that has neither. */
    private Uni<Optional<Profile>> known(Subject subject) {
        return table.get(Profile.key(subject))
                .chain(item -> item.exists()
                        ? Steps.just(Optional.of(Profile.read(subject, item)))
                        : table.query(TableKeys.accounts(subject.name()), null, 1)
                                .map(page -> page.items().stream().findAny().map(account -> Profile.empty(subject))));
    }

    private static String rank(String text, Subject subject, String which) {
        return start(folded(text)) + " " + Ids.hash(subject.name(), which);
    }

    private static String start(String folded) {
        String encoded = URLEncoder.encode(folded, UTF_8);
        return encoded.substring(0, Math.min(LONGEST, encoded.length()));
    }

    private static String id(Subject subject) {
        return subject.name().substring(subject.type().length() + 1);
    }

    /** Letter by letter, since the lower case of a whole text depends on where its words end. */
    private static String folded(String text) {
        var folded = new StringBuilder();
        text.codePoints().forEach(point -> folded.appendCodePoint(Character.toLowerCase(Character.toUpperCase(point))));
        return folded.toString();
    }
}
