package dev.ration.terms;

import dev.ration.flow.Lists;
import dev.ration.problem.Code;
import dev.ration.problem.Problem;
import dev.ration.terms.subject.Subject;
import dev.ration.value.Amounts;
import java.util.List;

/** The terms of a subject and of its ancestors for one resource, the subject first. They are charged together. */
public record Chain(List<Terms> terms) {
    public Terms own() {
        return terms.get(0);
    }

    public Subject subject() {
        return own().subject();
    }

    public Resource resource() {
        return own().resource();
    }

    /** The instant nearest to a given one that lies in every window of the chain. */
    public long instantNear(long millis) {
        long instant = millis;
        for (Terms each : terms) {
            instant = Math.max(
                    each.window().startMillis(), Math.min(instant, each.window().endMillis() - 1));
        }
        return instant;
    }

    /** Whether one of its subjects is on its way from one parent to another. */
    public boolean isMoving() {
        return terms.stream().anyMatch(each -> each.profile().movingSinceMillis() != 0);
    }

    /** The chain of the subjects' levels, whether or not the resource has a window now. */
    public Chain asLevel() {
        if (resource().isLevel()) {
            return this;
        }
        var level = new Resource(
                resource().name(),
                Period.NONE,
                Resource.Counting.EXACT,
                resource().unit());
        long none = Amounts.UNLIMITED;
        return new Chain(Lists.map(
                terms,
                each -> new Terms(each.profile(), level, null, none, none, none, Window.FOREVER, true, List.of())));
    }

    public boolean hasCredits() {
        return terms.stream().anyMatch(each -> !each.credits().isEmpty());
    }

    public boolean hasPolicy() {
        return Lists.any(terms, each -> each.policy() != null);
    }

    public boolean isChangingOver() {
        return Lists.any(terms, Terms::isChangingOver);
    }

    /** This chain, or 404 if nothing in it has a policy. */
    public Chain governed() {
        if (!hasPolicy()) {
            throw noPolicy(subject(), resource().name());
        }
        return this;
    }

    static Problem noPolicy(Subject subject, String resource) {
        return new Problem(
                Code.NO_POLICY,
                "No policy for the resource " + resource + " covers " + subject + " or an ancestor of it");
    }
}
