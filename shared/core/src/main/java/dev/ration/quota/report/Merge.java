package dev.ration.quota.report;

import dev.ration.flow.Steps;
import dev.ration.table.Item;
import dev.ration.table.Page;
import dev.ration.table.Range;
import dev.ration.table.Schema;
import dev.ration.table.Table;
import io.smallrye.mutiny.Uni;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;
import java.util.PriorityQueue;
import org.jspecify.annotations.Nullable;

/** Reads several ranges of the rank index as one. Each is asked for little more than its likely part of the page. */
final class Merge {
    private static final int LEAST_ASKED = 4;

    private final Table table;
    private final int count;
    private final PriorityQueue<Source> sources = new PriorityQueue<>(Comparator.comparing(source -> source.head));
    private final List<Item> merged = new ArrayList<>();

    /** What has been read of one range, and not yet merged. */
    private static final class Source {
        final Range range;
        final Deque<Item> items = new ArrayDeque<>();
        String head = "";
        int asked;

        @Nullable
        Item last;

        Source(Range range, int asked) {
            this.range = range;
            this.asked = asked;
        }
    }

    private Merge(Table table, int count) {
        this.table = table;
        this.count = count;
    }

    /** The first items by rank. The page has a {@code last} only if more follow. */
    static Uni<Page> first(Table table, List<Range> ranges, int count) {
        return Steps.deferred(() -> new Merge(table, count).read(ranges));
    }

    static String rank(Item item) {
        return item.text(Schema.RANK);
    }

    private Uni<Page> read(List<Range> ranges) {
        int asked = Math.min(count + 1, LEAST_ASKED + 3 * count / (2 * Math.max(1, ranges.size())));
        return Steps.all(ranges, range -> fill(new Source(range, asked)))
                .invoke(filled -> filled.forEach(this::enter))
                .chain(() -> Steps.repeat(this::mergeSome))
                .map(done -> new Page(merged, sources.isEmpty() ? null : merged.get(merged.size() - 1)));
    }

    /** Goes on until a range must be read further. */
    private Uni<Boolean> mergeSome() {
        while (merged.size() < count && !sources.isEmpty()) {
            Source source = sources.remove();
            merged.add(source.items.remove());
            if (source.items.isEmpty() && source.last != null) {
                source.asked = Math.min(count - merged.size() + 1, 2 * source.asked);
                return fill(source).invoke(this::enter).replaceWith(true);
            }
            enter(source);
        }
        return Steps.just(false);
    }

    private Uni<Source> fill(Source source) {
        return table.query(source.range, source.last, source.asked).chain(page -> {
            source.items.addAll(page.items());
            source.last = page.last();
            return page.items().isEmpty() && page.last() != null ? fill(source) : Steps.just(source);
        });
    }

    private void enter(Source source) {
        if (!source.items.isEmpty()) {
            source.head = rank(source.items.element());
            sources.add(source);
        }
    }
}
