package dev.ration.quota.account;

import dev.ration.table.Key;
import dev.ration.table.TableKeys;
import dev.ration.terms.Chain;
import dev.ration.terms.Credit;
import dev.ration.terms.Terms;
import dev.ration.terms.TermsCache;
import dev.ration.terms.cache.Cached;
import dev.ration.terms.subject.Subject;
import io.smallrye.mutiny.Uni;
import org.jspecify.annotations.Nullable;

/**
 * Names an account: a subject, a resource and, unless it is a level or a credit, the start of a window.
 *
 * @param credit the name of a credit's account, and otherwise empty
 */
public record AccountKey(Subject subject, String resource, long windowStartMillis, String credit) {
    public AccountKey(Subject subject, String resource, long windowStartMillis) {
        this(subject, resource, windowStartMillis, "");
    }

    public static AccountKey of(Credit credit) {
        return new AccountKey(credit.subject(), credit.resource(), TableKeys.NO_WINDOW, credit.account());
    }

    public static AccountKey of(TableKeys.CreditParts parts) {
        return new AccountKey(new Subject(parts.subject()), parts.resource(), TableKeys.NO_WINDOW, parts.name());
    }

    public static AccountKey level(Subject subject, String resource) {
        return new AccountKey(subject, resource, TableKeys.NO_WINDOW);
    }

    public static AccountKey of(Terms terms) {
        return new AccountKey(
                terms.subject(),
                terms.resource().name(),
                terms.window().ends() ? terms.window().startMillis() : TableKeys.NO_WINDOW);
    }

    /** Null for an item that is not an account. */
    public static @Nullable AccountKey parse(Key key) {
        TableKeys.Parts parts = TableKeys.accountOf(key);
        if (parts != null) {
            return of(parts);
        }
        TableKeys.CreditParts credit = TableKeys.creditAccountOf(key);
        return credit == null ? null : of(credit);
    }

    public static AccountKey of(TableKeys.Parts parts) {
        return new AccountKey(new Subject(parts.subject()), parts.resource(), parts.startMillis());
    }

    public boolean isLevel() {
        return !isWindow() && !isCredit();
    }

    public boolean isWindow() {
        return windowStartMillis != TableKeys.NO_WINDOW;
    }

    public boolean isCredit() {
        return !credit.isEmpty();
    }

    public Key key() {
        return isCredit()
                ? TableKeys.creditAccount(subject.name(), resource, credit)
                : TableKeys.account(subject.name(), resource, windowStartMillis);
    }

    /** The item of a lane, or with an empty name the account's own.  */
    public Key item(String lane) {
        return lane.isEmpty() ? key() : TableKeys.lane(lane);
    }

    /** What binds it, by terms that are under a second old. */
    public Uni<Terms> terms(TermsCache termsCache) {
        return termsCache
                .chain(subject, resource, Math.max(0, windowStartMillis), Cached.TO_REFUSE_MILLIS)
                .map(Chain::own);
    }
}
