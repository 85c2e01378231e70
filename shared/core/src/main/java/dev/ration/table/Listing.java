package dev.ration.table;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** One page of an answer, with the token for the next if there may be one. */
public record Listing<T>(List<T> entries, @Nullable String next) {}
