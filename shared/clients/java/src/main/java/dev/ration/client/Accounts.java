package dev.ration.client;

import com.fasterxml.jackson.databind.JsonNode;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The last standings that the service gave, for a bounded number of accounts. */
final class Accounts {
    private static final int MOST = 100_000;

    private final Map<Name, Account> accounts = new ConcurrentHashMap<>();

    private final AtomicBoolean trimming = new AtomicBoolean();
    private final int gateways;
    private final InstantSource clock;

    private record Name(String subject, String resource) {}

    Accounts(int gateways, InstantSource clock) {
        this.gateways = gateways;
        this.clock = clock;
    }

    @Nullable
    Chain chain(String subject, String resource) {
        Account own = accounts.get(new Name(subject, resource));
        return own == null ? null : own.chain();
    }

    /** Reads a decision, or any other answer that has {@code standings}, and keeps them. */
    Decision see(JsonNode answer, long askedAtNanos) {
        List<Standing> standings = Standing.readAll(answer.path("standings"));
        boolean degraded = answer.path("degraded").asBoolean();
        keep(standings, degraded ? Account.Source.DEGRADED : Account.Source.DECISION, askedAtNanos);
        return answer.path("allowed").asBoolean(true)
                ? new Decision.Allowed(standings, degraded)
                : new Decision.Refused(
                        refusing(answer, standings), answer.path("shortfall").asLong());
    }

    void keep(List<Standing> standings, Account.Source source, long askedAtNanos) {
        if (standings.size() == 1) {
            keepChain(standings, source, askedAtNanos);
        } else {
            standings.stream()
                    .collect(Collectors.groupingBy(Standing::resource))
                    .values()
                    .forEach(chain -> keepChain(List.copyOf(chain), source, askedAtNanos));
        }
        if (accounts.size() > MOST && trimming.compareAndSet(false, true)) {
            forgetOldestQuarter();
            trimming.set(false);
        }
    }

    /** Takes a demand out of the outage allowance. Gives its chains in the order of its amounts, or none. */
    List<Chain> takeFromAllowance(Demand demand) {
        List<Chain> found = new ArrayList<>();
        for (String resource : demand.amounts().keySet()) {
            Chain chain = chain(demand.subject(), resource);
            if (chain == null) {
                return List.of();
            }
            found.add(chain);
        }
        return Chain.takeFromAllowances(found, chain -> demand.of(chain.resource()), clock.millis())
                ? found
                : List.of();
    }

    private void keepChain(List<Standing> standings, Account.Source source, long askedAtNanos) {
        long now = clock.millis();
        List<Account> members = new ArrayList<>();
        boolean latest = false;
        for (Standing standing : standings) {
            Account account = accounts.computeIfAbsent(name(standing), unseen -> new Account());
            latest |= account.see(standing, source, gateways, askedAtNanos, now) && members.isEmpty();
            members.add(account);
        }
        Standing own = standings.get(0);
        Chain known = members.get(0).chain();
        if (known == null || (latest && source != Account.Source.USAGE && !known.refresh(members, own))) {
            members.get(0).lead(new Chain(members, own));
        }
    }

    /** An ancestor is seen whenever a descendant is, so it is not forgotten first. */
    private void forgetOldestQuarter() {
        long[] seenAt = accounts.values().stream()
                .mapToLong(Account::seenAtMillis)
                .sorted()
                .toArray();
        long cutoff = seenAt[seenAt.length / 4];
        accounts.values().removeIf(account -> account.seenAtMillis() <= cutoff && account.isSettled());
    }

    /** The one that leads the answer, as the list has it, where it is whole. */
    private static Standing refusing(JsonNode answer, List<Standing> standings) {
        Standing leading = Standing.read(answer);
        return standings.stream()
                .filter(standing -> name(standing).equals(name(leading)))
                .findFirst()
                .orElse(leading);
    }

    private static Name name(Standing standing) {
        return new Name(standing.subject(), standing.resource());
    }
}
