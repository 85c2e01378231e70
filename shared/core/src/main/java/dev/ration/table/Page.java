package dev.ration.table;

import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Some items, and where to go on from. Only a missing {@code last} means the end: a page may be empty before it. */
public record Page(List<Item> items, @Nullable Item last) {
    public <T> Listing<T> listing(Function<Item, T> reader) {
        return new Listing<>(
                items.stream().map(item -> item.read(reader)).toList(),
                last == null ? null : PageTokens.encode(last.key().sort()));
    }
}
