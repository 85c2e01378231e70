package dev.ration.quota;

import dev.ration.quota.Standing.Balance;
import dev.ration.terms.Chain;
import dev.ration.terms.Terms;
import java.util.List;
import java.util.stream.Stream;

/** The answer to a demand. {@code standings} has one for each line and account: line by line, the subject first. */
public sealed interface Decision {
    List<Standing> standings();

    /** The standing that the answer leads with: that of the account that refused, or else the subject's own. */
    Standing standing();

    /** {@code wouldRefuse}: a shadow policy would have refused. {@code degraded}: decided without Redis. */
    record Allowed(List<Standing> standings, boolean wouldRefuse, boolean degraded) implements Decision {
        @Override
        public Standing standing() {
            return standings.get(0);
        }
    }

    /** {@code shortfall} is how much more the bound that refused would have had to allow. */
    record Refused(List<Standing> standings, Standing standing, long shortfall) implements Decision {}

    /** Judges a demand against balances, one list for each line, that do not yet include it. */
    static Decision judge(Demand demand, List<Chain> chains, List<List<Balance>> balances, long nowMillis) {
        List<Standing> standings = List.of();
        Standing refuser = null;
        long shortfall = 0;
        boolean wouldRefuse = false;
        for (int line = 0; line < chains.size(); line++) {
            long amount = demand.lines().get(line).amount();
            List<Standing> chain = Standing.of(chains.get(line).terms(), balances.get(line), nowMillis);
            standings = joined(standings, chain);
            boolean refusedEarlier = refuser != null;
            for (int i = 0; i < chain.size() && amount > 0; i++) {
                Terms terms = chain.get(i).terms();
                Balance balance = balances.get(line).get(i);
                long unpaid = amount - balance.credit().remaining();
                long lacking = unpaid <= 0
                        ? 0
                        : balance.total() + unpaid - terms.bound(balance.graceEndsAtMillis(), nowMillis);
                if (!refusedEarlier && lacking > shortfall) {
                    refuser = chain.get(i);
                    shortfall = lacking;
                }
                wouldRefuse |= balance.total() + unpaid > terms.shadowBound();
            }
        }
        return refuser == null
                ? new Allowed(standings, wouldRefuse, false)
                : new Refused(standings, refuser, shortfall);
    }

    /** The answer to a demand that was granted, from balances that include it. */
    static Allowed granted(List<Chain> chains, List<List<Balance>> balances, long nowMillis) {
        List<Standing> standings = List.of();
        boolean wouldRefuse = false;
        for (int line = 0; line < chains.size(); line++) {
            List<Terms> chain = chains.get(line).terms();
            standings = joined(standings, Standing.of(chain, balances.get(line), nowMillis));
            for (int i = 0; i < chain.size(); i++) {
                Balance balance = balances.get(line).get(i);
                wouldRefuse |= balance.total() - balance.credit().remaining()
                        > chain.get(i).shadowBound();
            }
        }
        return new Allowed(standings, wouldRefuse, false);
    }

    private static List<Standing> joined(List<Standing> earlier, List<Standing> more) {
        return earlier.isEmpty()
                ? more
                : Stream.concat(earlier.stream(), more.stream()).toList();
    }
}
