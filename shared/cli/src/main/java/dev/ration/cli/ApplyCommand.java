package dev.ration.cli;

import dev.ration.client.RationException;
import dev.ration.wire.LimitsFile;
import dev.ration.wire.Route;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "apply",
        description = "Make the service agree with a file of policies, rateRules and subjects, or of an Envoy domain.")
final class ApplyCommand extends Subcommand {
    @Parameters(paramLabel = "FILE", description = "YAML, or JSON if its name ends in .json.")
    Path path = Path.of("");

    @Option(
            names = "--dry-run",
            description = "Show the difference, and how many accounts it would put over their limit. Change nothing.")
    boolean dryRun;

    @Option(names = "--check", description = "Show the difference, change nothing, and exit with 5 if there is one.")
    boolean check;

    @Option(
            names = "--prune",
            description =
                    "Also delete the policies, rules and domains that the file's sections lack. Never subjects or usage.")
    boolean prune;

    @Override
    public Integer call() {
        LimitsFile file = LimitsFile.read(path);
        Service service = service();
        var plan = new Plan(file, service, prune);
        List<Change> changes = plan.changes();
        boolean applies = !dryRun && !check;
        if (applies) {
            carryOut(plan.requests(), changes.size(), service);
        }
        Map<Change, Effect> effects = dryRun ? Effect.of(plan.requests(), service) : Map.of();
        Map<String, Object> json = new TreeMap<>(Map.of(
                "applied",
                applies,
                "changes",
                changes.stream().map(change -> change.json(effects.get(change))).toList()));
        print(
                json,
                () -> Stream.of(
                                changes.stream()
                                        .flatMap(change -> Stream.concat(
                                                change.lines(),
                                                Stream.ofNullable(effects.get(change))
                                                        .map(Effect::line))),
                                effects.values().stream()
                                        .filter(effect -> effect.unknown() == null)
                                        .map(effect -> Instant.parse(effect.asOf()))
                                        .sorted()
                                        .limit(1)
                                        .map(asOf -> Human.asOf(asOf.toString())),
                                Stream.of(summary(changes, applies)))
                        .flatMap(lines -> lines)
                        .collect(Collectors.joining(System.lineSeparator())));
        return check && !changes.isEmpty() ? Exit.DIFFERS : Exit.DONE;
    }

    private static void carryOut(List<List<Change>> requests, int total, Service service) {
        int made = 0;
        for (List<Change> request : requests) {
            try {
                send(request, service);
            } catch (RationException e) {
                Change first = request.get(0);
                service.progress()
                        .say("Stopped after " + made + " of " + total + " changes, in the request that starts with "
                                + Human.printable(first.section().title(first.entry()))
                                + ". Once the cause is mended, the same command makes the rest.");
                throw e;
            }
            made += request.size();
            service.progress().update("Applying: " + made + " of " + total + " changes");
        }
    }

    private static void send(List<Change> request, Service service) {
        Change first = request.get(0);
        if (first.action() != Change.Action.REMOVE) {
            service.send(
                    first.section().put,
                    first.section() == Section.DOMAINS
                            ? first.entry()
                            : request.stream().map(Change::entry).toList());
            return;
        }
        try {
            Route delete = switch (first.section()) {
                case POLICIES -> Route.DELETE_POLICY;
                case DOMAINS -> Route.DELETE_DOMAIN;
                default -> Route.DELETE_RATE_RULE;
            };
            service.call(delete, first.section().identity(first.entry()));
        } catch (RationException e) {
            // An attempt whose answer was lost has deleted it already.
            if (!Set.of("no-policy", "no-rule").contains(e.code())) {
                throw e;
            }
        }
    }

    private static String summary(List<Change> changes, boolean applied) {
        if (changes.isEmpty()) {
            return "No differences.";
        }
        Object[] counts = Stream.of(Change.Action.values())
                .map(action -> changes.stream()
                        .filter(change -> change.action() == action)
                        .count())
                .toArray();
        return applied
                ? "Added %s, changed %s, removed %s.".formatted(counts)
                : "Would add %s, change %s, remove %s. Nothing was changed.".formatted(counts);
    }
}
