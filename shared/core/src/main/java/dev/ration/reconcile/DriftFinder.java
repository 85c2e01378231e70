package dev.ration.reconcile;

import dev.ration.flow.Steps;
import dev.ration.flow.Time;
import dev.ration.problem.Outage;
import dev.ration.problem.Problem;
import dev.ration.quota.account.AccountKey;
import dev.ration.terms.subject.Subject;
import dev.ration.value.Amounts;
import io.smallrye.mutiny.Uni;
import java.math.BigDecimal;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;

/** Reads the source and the accounts, and says where they differ. */
record DriftFinder(Source source, LevelAccounts levelAccounts, Time time) {
    /** The most accounts in one sighting. The fewer, the less can happen between its readings. */
    static final int BATCH = 1000;

    /** A sighting of each account, except those whose sum in the source is no amount. */
    Uni<Map<AccountKey, Sighting>> sight(List<AccountKey> accounts) {
        if (accounts.isEmpty()) {
            return Steps.just(Map.of());
        }
        return levelAccounts
                .shares(accounts)
                .chain(before -> sums(accounts)
                        .chain(sums -> levelAccounts.shares(accounts).map(after -> {
                            long now = time.nowMillis();
                            Map<AccountKey, Sighting> sightings = new HashMap<>();
                            for (int i = 0; i < accounts.size(); i++) {
                                Long sum = sums.get(accounts.get(i));
                                if (sum != null) {
                                    sightings.put(accounts.get(i), Sighting.of(before.get(i), sum, after.get(i), now));
                                }
                            }
                            return sightings;
                        })));
    }

    /** What the source holds for each account: 0 where it has no rows, and nothing where the sum is no amount. */
    Uni<Map<AccountKey, Long>> sums(List<AccountKey> accounts) {
        if (accounts.isEmpty()) {
            return Steps.just(Map.of());
        }
        List<String> subjects = accounts.stream()
                .map(account -> account.subject().name())
                .distinct()
                .toList();
        return source.sums(subjects).chain(found -> {
            Map<AccountKey, BigDecimal> rows = new HashMap<>();
            found.forEach(sum -> rows.put(AccountKey.level(new Subject(sum.subject()), sum.resource()), sum.amount()));
            Map<AccountKey, Long> sums = new HashMap<>();
            for (AccountKey account : accounts) {
                amount(rows.getOrDefault(account, BigDecimal.ZERO)).ifPresent(sum -> sums.put(account, sum));
            }
            List<String> wanting = accounts.stream()
                    .filter(account -> !rows.containsKey(account))
                    .map(AccountKey::resource)
                    .distinct()
                    .toList();
            return Steps.inTurn(wanting, this::requireMention).replaceWith(sums);
        });
    }

    /** Having no rows means nothing if the source has been emptied since the run began. */
    private Uni<?> requireMention(String resource) {
        return source.mentions(resource)
                .chain(mentioned -> mentioned
                        ? Steps.done()
                        : Steps.fail(Outage.lasting("The source no longer has any row for " + resource)));
    }

    private static OptionalLong amount(BigDecimal sum) {
        try {
            return OptionalLong.of(Amounts.of(sum));
        } catch (Problem reportedByTheSurvey) {
            return OptionalLong.empty();
        }
    }
}
