package dev.ration.quota;

import dev.ration.terms.Chain;
import io.smallrye.mutiny.Uni;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The ledger's meter. It can find a subject's own levels without knowing its terms. */
public interface LevelMeter extends Meter {
    /** Reads the levels that a demand names, and gives the rest of its check, for when the chains are known. */
    Uni<Function<List<Chain>, Uni<Decision>>> beginCheck(Demand demand);

    /** Lowers usage, by no more than the subject's own share in the table, and gives the standings afterwards. */
    Uni<List<Standing>> free(Demand demand, List<Chain> chains, @Nullable String idempotencyKey);
}
