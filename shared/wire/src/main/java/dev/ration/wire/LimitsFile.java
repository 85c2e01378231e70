package dev.ration.wire;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import dev.ration.envoy.Domain;
import dev.ration.problem.Problem;
import dev.ration.rate.RateRule;
import dev.ration.table.Versions;
import dev.ration.terms.PolicyDraft;
import dev.ration.terms.subject.Profile;
import dev.ration.terms.subject.ProfileEdit;
import dev.ration.terms.subject.Subject;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.IntStream;

/**
 * A YAML or JSON file of {@code policies}, {@code rateRules} and {@code subjects}, checked by the readers that the
 * service itself uses. It may have {@code domains} too, or be one domain, as a file of envoyproxy/ratelimit is.
 */
public final class LimitsFile {
    public static final String POLICIES = "policies";
    public static final String RATE_RULES = "rateRules";
    public static final String SUBJECTS = "subjects";

    public static final String DOMAINS = "domains";

    private static final int MOST_ERRORS = 20;

    private final Outline outline;
    private final List<String> errors = new ArrayList<>();
    private final List<PolicyDraft> policies;
    private final List<RateRule> rateRules;
    private final List<ProfileEdit> subjects;
    private final List<Domain> domains = new ArrayList<>();

    private LimitsFile(Outline outline) {
        this.outline = outline;
        if (!outline.root().isObject()) {
            throw outline.problem(1, "the file must hold at least one of policies, rateRules and subjects");
        }
        if (outline.root().has(DomainJson.DOMAIN) || outline.root().has(DomainJson.DESCRIPTORS)) {
            attempt(() -> domains.add(DomainJson.read(outline.root(), "")));
        } else {
            attempt(() -> Fields.of(outline.root(), "", List.of(POLICIES, RATE_RULES, SUBJECTS, DOMAINS)));
            domains.addAll(section(DOMAINS, DomainJson::read, Domain::name));
        }
        policies = section(POLICIES, PolicyJson::read, draft -> draft.policy().scope());
        rateRules = section(RATE_RULES, RuleJson::read, RateRule::scope);
        subjects = section(SUBJECTS, SubjectJson::read, ProfileEdit::subject);
        if (errors.isEmpty()) {
            attempt(() -> PolicyDraft.resources(policies, Map.of(), Set.of()));
            attempt(() -> SubjectTree.parentsFirst(subjects, Profile::empty));
        }
        if (!errors.isEmpty()) {
            throw Problem.invalid(String.join("\n", errors));
        }
    }

    /** Throws a {@link Problem} with a line such as {@code limits.yaml:12: policies[2].limit: …} for each fault. */
    public static LimitsFile read(Path file) {
        return new LimitsFile(Outline.read(file));
    }

    /** A section's entries as they were written, in an order in which the API takes them. */
    public List<JsonNode> entries(String section) {
        JsonNode list = outline.root().path(section);
        if (!section.equals(SUBJECTS)) {
            return list.valueStream().toList();
        }
        Map<Subject, JsonNode> written = new HashMap<>();
        IntStream.range(0, subjects.size())
                .forEach(i -> written.put(subjects.get(i).subject(), list.get(i)));
        return SubjectTree.parentsFirst(subjects, Profile::empty).stream()
                .map(edit -> requireNonNull(written.get(edit.subject())))
                .toList();
    }

    /** Whether the file gives this section a list, if only an empty one. */
    public boolean has(String section) {
        return outline.root().hasNonNull(section);
    }

    public List<PolicyDraft> policies() {
        return policies;
    }

    public List<RateRule> rateRules() {
        return rateRules;
    }

    public List<ProfileEdit> subjects() {
        return subjects;
    }

    public List<Domain> domains() {
        return List.copyOf(domains);
    }

    /** Adds the file and the line to a problem that is blamed on a path such as {@code policies[2].window}. */
    public Problem locate(Problem problem) {
        return outline.locate(problem);
    }

    private <T> List<T> section(String name, Fields.Reader<T> reader, Function<T, Object> identity) {
        JsonNode list = outline.root().path(name);
        if (has(name) && !list.isArray()) {
            report(Problem.invalid("must be a list").at(name));
            return List.of();
        }
        List<T> entries = new ArrayList<>();
        Map<Object, String> seen = new HashMap<>();
        for (int i = 0; i < list.size() && errors.size() < MOST_ERRORS; i++) {
            JsonNode node = list.get(i);
            String path = name + "[" + i + "]";
            attempt(() -> {
                if (name.equals(POLICIES) || name.equals(RATE_RULES)) {
                    refuseBlanks(node, path);
                    if (node.has(Versions.ATTRIBUTE)) {
                        throw Problem.invalid("is for the API; a file replaces whatever is stored, so take it out")
                                .at(Outline.path(path, Versions.ATTRIBUTE));
                    }
                }
                T entry = reader.read(node, path);
                String earlier = seen.putIfAbsent(identity.apply(entry), path);
                if (earlier != null) {
                    throw Problem.invalid("repeats " + earlier + "; keep one").at(path);
                }
                entries.add(entry);
            });
        }
        return List.copyOf(entries);
    }

    /** To the API null is a field left out, so a plan that a template left blank would make its entry everyone's. */
    private static void refuseBlanks(JsonNode node, String path) {
        if (node.isNull()) {
            throw Problem.invalid("has no value; give it one, or take it out").at(path);
        }
        node.properties().forEach(field -> refuseBlanks(field.getValue(), Outline.path(path, field.getKey())));
        for (int i = 0; node.isArray() && i < node.size(); i++) {
            refuseBlanks(node.get(i), path + "[" + i + "]");
        }
    }

    private void attempt(Runnable check) {
        try {
            check.run();
        } catch (Problem problem) {
            report(problem);
        }
    }

    private void report(Problem problem) {
        errors.add(locate(problem).detail());
    }
}
