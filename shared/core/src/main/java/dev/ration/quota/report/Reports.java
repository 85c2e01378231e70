package dev.ration.quota.report;

import static java.util.Objects.requireNonNullElse;

import dev.ration.flow.Lists;
import dev.ration.flow.Steps;
import dev.ration.flow.Time;
import dev.ration.problem.Code;
import dev.ration.problem.Problem;
import dev.ration.quota.report.Rankings.Ranking;
import dev.ration.table.Item;
import dev.ration.table.Key;
import dev.ration.table.Listing;
import dev.ration.table.Page;
import dev.ration.table.PageTokens;
import dev.ration.table.Table;
import dev.ration.table.TableKeys;
import dev.ration.terms.Resource;
import dev.ration.terms.TermsCache;
import dev.ration.terms.cache.Cached;
import dev.ration.terms.subject.Subject;
import io.smallrye.mutiny.Uni;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Lists a resource's accounts, largest first, from the index. */
public final class Reports {
    private static final int FEW = 10_000;

    private final Table table;
    private final TermsCache termsCache;
    private final Rankings rankings;
    private final Time time;

    /** So many entries are sorted in memory, or examined for one page. */
    private final int few;

    /**
     * Which accounts to list.
     *
     * @param over keeps the accounts that have reached this percentage of their limit
     * @param atMillis an instant in the windows, or null for now
     */
    public record Query(
            String resource,
            @Nullable String type,
            @Nullable Subject parent,
            @Nullable BigDecimal over,
            @Nullable Long atMillis,
            Order order,
            @Nullable String next,
            int most) {}

    /** Every change before {@code asOfMillis} is in it. */
    public record Report(Listing<ReportRow> rows, long asOfMillis) {}

    /**
     * A page token. It keeps a listing in the windows that it began in.
     *
     * @param many whether the filters have been found to keep too many to sort
     */
    private record Place(long atMillis, boolean many, String from) {
        private static final Pattern FORM = Pattern.compile("(\\w+) (\\d{1,15}) (true|false) ([0-9a-f][!-~]+)");

        static Place read(String token, Order order) {
            Matcher parts = FORM.matcher(PageTokens.decode(token));
            if (!parts.matches() || !parts.group(1).equals(order.name())) {
                throw PageTokens.foreign();
            }
            return new Place(
                    Long.parseLong(parts.group(2)), Boolean.parseBoolean(parts.group(3)), parts.group(4) + " ");
        }

        String after(Order order, ReportRow last) {
            return PageTokens.encode(order.name() + " " + atMillis + " " + many + " " + order.rank(last));
        }
    }

    public Reports(Table table, TermsCache termsCache, ReportIndex index, Time time) {
        this(table, termsCache, index, time, FEW);
    }

    Reports(Table table, TermsCache termsCache, ReportIndex index, Time time, int few) {
        this.few = few;
        this.table = table;
        this.termsCache = termsCache;
        this.rankings = index.rankings();
        this.time = time;
    }

    public Uni<Report> list(Query query) {
        long now = time.nowMillis();
        Place place = query.next() == null
                ? new Place(requireNonNullElse(query.atMillis(), now), false, "")
                : Place.read(query.next(), query.order());
        return resource(query)
                .chain(resource -> asOfMillis(resource)
                        .chain(asOf -> rankings.at(resource, place.atMillis(), now)
                                .map(all -> Lists.filter(
                                        all,
                                        each -> query.type() == null
                                                || each.type().equals(query.type())))
                                .chain(found -> page(query, place, found))
                                .map(rows -> new Report(rows, asOf))));
    }

    /** Up to {@code few} of the largest in their open windows. There is a {@code next} if more use over {@code least}. */
    public Uni<Listing<ReportRow>> largest(Resource resource, Predicate<String> types, long least) {
        long now = time.nowMillis();
        return rankings.at(resource, now, now)
                .chain(found -> read(
                        Lists.filter(found, each -> types.test(each.type())),
                        Order.USED,
                        "",
                        Order.endOfUsedAbove(least),
                        few))
                .map(page -> page.listing(ReportRow::read));
    }

    /** Those of these subjects that have an account in their open windows. */
    public Uni<List<ReportRow>> of(Resource resource, List<Subject> subjects) {
        long now = time.nowMillis();
        return rankings.at(resource, now, now).chain(found -> rowsOf(subjects, resource.name(), found, now));
    }

    public Uni<Long> asOfMillis(Resource resource) {
        return AsOf.millis(table, resource);
    }

    private Uni<Resource> resource(Query query) {
        return termsCache.policySet(Cached.TO_REFUSE_MILLIS).map(policySet -> {
            Resource resource = policySet.resources().get(query.resource());
            if (resource == null) {
                throw new Problem(Code.NO_POLICY, "No policy has ever named the resource " + query.resource());
            }
            if (resource.isLevel() && query.atMillis() != null) {
                throw Problem.invalid(
                                "is for a resource with a window; the past of a level is in each subject's history")
                        .at("at");
            }
            return resource;
        });
    }

    /** Where a filter keeps few accounts, they are fetched and sorted. Otherwise they come up often enough in the index. */
    private Uni<Listing<ReportRow>> page(Query query, Place place, List<Ranking> found) {
        Order order = query.order();
        BigDecimal over = query.over();
        boolean sifts = query.parent() != null || (over != null && order == Order.USED);
        Uni<Optional<List<ReportRow>>> fetched = !sifts || place.many()
                ? Steps.nothing()
                : members(query, place, found)
                        .chain(members -> members.isPresent() ? Steps.just(members) : reaching(over, found));
        return fetched.chain(rows -> {
            if (rows.isPresent()) {
                var sorted = new TreeMap<String, ReportRow>();
                rows.get().stream().filter(row -> keeps(query, row)).forEach(row -> sorted.put(order.rank(row), row));
                return Steps.just(cut(
                        query, place, List.copyOf(sorted.tailMap(place.from()).values()), false));
            }
            String to = over != null && order == Order.SHARE ? Order.endOfShare(over) : Order.END;
            return read(found, order, place.from(), to, sifts ? few : query.most())
                    .map(page -> cut(
                            query,
                            new Place(place.atMillis(), true, place.from()),
                            rows(page.items()),
                            page.last() != null));
        });
    }

    private static Listing<ReportRow> cut(Query query, Place place, List<ReportRow> examined, boolean more) {
        List<ReportRow> kept = new ArrayList<>();
        for (ReportRow row : examined) {
            if (keeps(query, row)) {
                if (kept.size() == query.most()) {
                    return new Listing<>(kept, place.after(query.order(), kept.get(kept.size() - 1)));
                }
                kept.add(row);
            }
        }
        return new Listing<>(kept, more ? place.after(query.order(), examined.get(examined.size() - 1)) : null);
    }

    private static boolean keeps(Query query, ReportRow row) {
        return (query.parent() == null || query.parent().equals(row.parent()))
                && (query.type() == null || query.type().equals(row.subject().type()))
                && (query.over() == null || row.reaches(query.over()));
    }

    /** Nothing if no parent is asked for, or it has too many children. */
    private Uni<Optional<List<ReportRow>>> members(Query query, Place place, List<Ranking> found) {
        Subject parent = query.parent();
        if (parent == null) {
            return Steps.nothing();
        }
        return table.query(TableKeys.links(parent.name(), TableKeys.Link.CHILD), null, few + 1)
                .chain(links -> links.last() != null
                        ? Steps.nothing()
                        : rowsOf(
                                        Lists.map(links.items(), link -> new Subject(TableKeys.childOf(link.key()))),
                                        query.resource(),
                                        found,
                                        place.atMillis())
                                .map(Optional::of));
    }

    /** Nothing if no percentage is asked for, or too many have reached it. */
    private Uni<Optional<List<ReportRow>>> reaching(@Nullable BigDecimal over, List<Ranking> found) {
        return over == null
                ? Steps.nothing()
                : read(found, Order.SHARE, "", Order.endOfShare(over), few)
                        .map(page -> page.last() != null ? Optional.empty() : Optional.of(rows(page.items())));
    }

    /** Where all windows start together, each subject's entry is known by its key. */
    private Uni<List<ReportRow>> rowsOf(List<Subject> subjects, String resource, List<Ranking> found, long atMillis) {
        var starts = found.stream()
                .mapToLong(each -> each.window().ends() ? each.window().startMillis() : TableKeys.NO_WINDOW)
                .summaryStatistics();
        Function<Subject, Key> first =
                subject -> TableKeys.reportEntry(subject.name(), Order.USED, resource, starts.getMin());
        Uni<List<Item>> entries = found.isEmpty()
                ? Steps.just(List.of())
                : starts.getMin() == starts.getMax()
                        ? table.getAll(subjects, first)
                        : Steps.all(
                                        subjects,
                                        subject -> table.queryAll(TableKeys.between(
                                                first.apply(subject),
                                                TableKeys.reportEntry(
                                                        subject.name(), Order.USED, resource, starts.getMax()))))
                                .map(each -> each.stream().flatMap(List::stream).toList());
        return entries.map(items -> rows(items).stream()
                .filter(row -> row.window().contains(atMillis))
                .toList());
    }

    private Uni<Page> read(List<Ranking> found, Order order, String from, String to, int count) {
        return Merge.first(
                table,
                from.compareTo(to) > 0 ? List.of() : Lists.map(found, each -> each.range(order, from, to)),
                count);
    }

    private static List<ReportRow> rows(List<Item> entries) {
        return entries.stream()
                .filter(Item::exists)
                .map(entry -> entry.read(ReportRow::read))
                .toList();
    }
}
