package dev.ration.table;

import dev.ration.flow.Lists;
import dev.ration.flow.Steps;
import io.smallrye.mutiny.Uni;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Some items, and where to go on from. Only a missing {@code last} means the end: a page may be empty before it. */
public record Page(List<Item> items, @Nullable Item last) {

    /** Reads page after page, to the end or until no more is wanted, and gives the last that it read. */
    public static Uni<Page> follow(
            @Nullable Item start, Function<@Nullable Item, Uni<Page>> after, BooleanSupplier wanted) {
        return Steps.repeat(
                new Page(List.of(), start),
                page -> after.apply(page.last),
                page -> page.last != null && wanted.getAsBoolean());
    }

    public <T> Listing<T> listing(Function<Item, T> reader) {
        return new Listing<>(
                Lists.map(items, item -> item.read(reader)),
                last == null ? null : PageTokens.encode(last.key().sort()));
    }
}
