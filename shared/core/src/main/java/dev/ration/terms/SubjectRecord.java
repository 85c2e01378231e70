package dev.ration.terms;

import dev.ration.table.Item;
import dev.ration.table.Key;
import dev.ration.table.TableKeys;
import dev.ration.terms.subject.Profile;
import dev.ration.terms.subject.Subject;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/**
 * Everything on record for one subject that bears on its limits. The maps are by resource.
 *
 * @param policies as they were last written; {@link PolicySet#own} gives the one in force
 * @param restartedAtMillis see {@link Restart}
 * @param credits in the order of spending, ended ones included
 */
public record SubjectRecord(
        Profile profile,
        Map<String, Policy> policies,
        Map<String, Staged> staged,
        List<Grant> grants,
        Map<String, List<Credit>> credits,
        Map<String, OpenWindow> windows,
        long restartedAtMillis) {
    public List<Credit> credits(String resource) {
        return credits.getOrDefault(resource, List.of());
    }

    static SubjectRecord read(Subject subject, List<Item> items) {
        Profile profile = Profile.empty(subject);
        long restartedAt = 0;
        Map<String, Policy> policies = new HashMap<>();
        Map<String, Staged> staged = new HashMap<>();
        List<Grant> grants = new ArrayList<>();
        List<Credit> credits = new ArrayList<>();
        Map<String, OpenWindow> windows = new HashMap<>();
        for (Item item : items) {
            Key key = item.key();
            if (TableKeys.isProfile(key)) {
                profile = Profile.read(subject, item);
                restartedAt = item.read(Restart::atMillis);
            } else if (TableKeys.isPolicy(key)) {
                String resource = TableKeys.resourceOf(key);
                policies.put(resource, item.read(Policy::read));
                if (item.has(Staged.REVISION)) {
                    staged.put(resource, item.read(Staged::read));
                }
            } else if (TableKeys.isGrant(key)) {
                grants.add(item.read(Grant::read));
            } else if (TableKeys.isCredit(key)) {
                credits.add(item.read(Credit::read));
            } else if (TableKeys.isOpenWindow(key)) {
                windows.put(TableKeys.resourceOf(key), item.read(OpenWindow::read));
            }
        }
        for (Map.Entry<String, OpenWindow> window : windows.entrySet()) {
            window.setValue(window.getValue().restarted(restartedAt));
        }
        return new SubjectRecord(
                profile,
                Map.copyOf(policies),
                Map.copyOf(staged),
                List.copyOf(grants),
                Map.copyOf(credits.stream()
                        .sorted(Credit.SPENDING_ORDER)
                        .collect(Collectors.groupingBy(Credit::resource, Collectors.toUnmodifiableList()))),
                Map.copyOf(windows),
                restartedAt);
    }
}
