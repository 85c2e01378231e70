package dev.ration.table;

import dev.ration.flow.Lists;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** One page of an answer, with the token for the next if there may be one. */
public record Listing<T>(List<T> entries, @Nullable String next) {
    /** The page may come out empty before the end. */
    public Listing<T> only(Predicate<T> wanted) {
        return new Listing<>(Lists.filter(entries, wanted), next);
    }
}
