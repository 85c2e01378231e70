package dev.ration.quota.exact;

import com.github.benmanes.caffeine.cache.Cache;
import dev.ration.flow.Caches;
import dev.ration.flow.Steps;
import dev.ration.quota.account.Account;
import dev.ration.quota.account.AccountKey;
import dev.ration.quota.account.Hold;
import dev.ration.table.Condition;
import dev.ration.table.Table;
import dev.ration.table.Update;
import dev.ration.terms.subject.Profile;
import io.smallrye.mutiny.Uni;
import java.util.Objects;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a process that has cached a subject's old parent from charging it. An account has the generation of its
 * subject's profile, and takes only holds of that generation.
 *
 * <p>A move marks the profile, and then writes the new generation to the accounts that it finds. A hold that makes an
 * account does the same from the other side: it is placed, and then the profile is read. So one sees the other.
 */
final class Generations {
    /** The token of the hold that made the account, which tells it from one of the same name before a deletion. */
    private static final String FIRST_TOKEN = "first";

    private static final int RANDOM_BITS = 20;

    private final Table table;
    private final Cache<Confirmed, Boolean> confirmed = Caches.ofSize(10_000);

    private record Confirmed(AccountKey account, @Nullable String firstToken, long generation) {
        static Confirmed of(Account account, Profile profile) {
            return new Confirmed(account.key(), account.main().optionalText(FIRST_TOKEN), profile.generation());
        }
    }

    Generations(Table table) {
        this.table = table;
    }

    /** The time of a move with random bits after it, so that a subject that is deleted and made again repeats none. */
    static long next(Profile profile, long nowMillis, RandomGenerator random) {
        return Math.max(nowMillis << RANDOM_BITS, profile.generation() + 1) + random.nextInt(1 << RANDOM_BITS);
    }

    /** When the last move began, or 0. A generation too small to have random bits is that time alone. */
    static long movedAtMillis(Profile profile) {
        return profile.generation() < 1L << 50 ? profile.generation() : profile.generation() >> RANDOM_BITS;
    }

    /** Makes the write of a hold to the account's own item depend on the generation. A new account takes it. */
    static Update guarded(Update placing, Hold hold, Profile profile) {
        return placing.setIfAbsent(Profile.GENERATION, profile.generation())
                .setIfAbsent(FIRST_TOKEN, hold.token())
                .when(Condition.any(
                        Condition.absent(Profile.GENERATION),
                        new Condition.Equal(Profile.GENERATION, profile.generation())));
    }

    static boolean differ(Account account, Profile profile) {
        return account.main().has(Profile.GENERATION) && account.generation() != profile.generation();
    }

    /** Whether every move since {@code profile} was read would have found the account and stopped this hold. */
    boolean isKnown(Account account, Profile profile) {
        // Only a hold that was confirmed is ever charged. During a move, one generation sees two parents.
        return profile.movingSinceMillis() == 0
                && (account.wasCharged() || confirmed.getIfPresent(Confirmed.of(account, profile)) != null);
    }

    /** Whether the profile under which a hold has just been placed is still in force. */
    Uni<Boolean> confirm(Account account, Profile profile) {
        return stored(account).map(stored -> samePlace(stored, profile)).invoke(same -> {
            if (same) {
                confirmed.put(Confirmed.of(account, profile), true);
            }
        });
    }

    /**
     * Gives an account its subject's present generation, and says whether that is the generation of {@code profile}.
     * The account was read first, so one that is ahead has its generation from before a deletion.
     */
    Uni<Boolean> align(Account account, Profile profile) {
        return stored(account)
                .call(stored -> !differ(account, stored)
                        ? Steps.done()
                        : table.update(writing(account, stored.generation())
                                .when(new Condition.Equal(Profile.GENERATION, account.generation()))))
                .map(stored -> samePlace(stored, profile));
    }

    /** Stops every hold on the account's own item that rests on a profile from before this move. */
    Uni<?> fence(Account account, Profile moving) {
        return account.generation() > moving.generation()
                ? align(account, moving)
                : table.update(writing(account, moving.generation())
                        .when(Condition.exists())
                        .when(Condition.atMost(Profile.GENERATION, moving.generation())));
    }

    private Uni<Profile> stored(Account account) {
        return table.get(Profile.key(account.key().subject()))
                .map(item -> Profile.read(account.key().subject(), item));
    }

    private static boolean samePlace(Profile stored, Profile cached) {
        return stored.generation() == cached.generation()
                && stored.movingSinceMillis() == cached.movingSinceMillis()
                && Objects.equals(stored.parent(), cached.parent());
    }

    private static Update writing(Account account, long generation) {
        return new Update(account.key().key())
                .set(Profile.GENERATION, generation)
                .add(Account.VERSION, 1)
                .repeatable();
    }
}
