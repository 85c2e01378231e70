package dev.ration.quota.exact;

import dev.ration.quota.account.Hold.Trait;
import java.util.EnumSet;
import java.util.Set;

/** How a draft's holds are placed. All but a reserve and a growth are born committed. */
enum Kind {
    RESERVE,
    CONSUME,
    CHARGE,
    SILENT_CHARGE,
    CORRECTION,
    SILENT_CORRECTION,
    /** Brings or takes a descendant's level, for a move. */
    CARRY,
    SILENT_CARRY,
    /** Takes a level's usage from one subject and gives it to another. */
    TRANSFER,
    FORCED_COMMIT,
    /** Adds to the holds of a reservation that is alive. */
    GROWTH,
    /** The same past any limit, committing it in the same write. */
    FORCED_GROWTH;

    boolean grows() {
        return this == GROWTH || this == FORCED_GROWTH;
    }

    /** Whether a quota can refuse it. */
    boolean isBounded() {
        return this == RESERVE || this == GROWTH || this == CONSUME || this == TRANSFER;
    }

    boolean carries() {
        return this == CARRY || this == SILENT_CARRY;
    }

    Set<Trait> traits(boolean onSubject) {
        Set<Trait> traits = switch (this) {
            case RESERVE, GROWTH, FORCED_GROWTH -> EnumSet.noneOf(Trait.class);
            case SILENT_CHARGE -> EnumSet.of(Trait.DECIDED, Trait.SILENT);
            case CORRECTION -> EnumSet.of(Trait.DECIDED, Trait.CORRECTION);
            case SILENT_CORRECTION -> EnumSet.of(Trait.DECIDED, Trait.CORRECTION, Trait.SILENT);
            case SILENT_CARRY -> EnumSet.of(Trait.DECIDED, Trait.CARRIED, Trait.SILENT);
            case CARRY -> EnumSet.of(Trait.DECIDED, Trait.CARRIED);
            case CONSUME, CHARGE, TRANSFER, FORCED_COMMIT -> EnumSet.of(Trait.DECIDED);
        };
        if (onSubject && !carries()) {
            traits.add(Trait.OWN);
        }
        return traits;
    }
}
