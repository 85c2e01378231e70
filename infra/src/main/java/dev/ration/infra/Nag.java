package dev.ration.infra;

import io.github.cdklabs.cdknag.NagPackSuppression;
import io.github.cdklabs.cdknag.NagSuppressions;
import io.github.cdklabs.cdknag.RegexAppliesTo;
import java.util.List;
import software.constructs.IConstruct;

/** Records, on the resource itself, why a rule of cdk-nag's AWS Solutions pack does not apply to it. */
final class Nag {
    private Nag() {}

    static void except(IConstruct construct, String rule, String reason) {
        add(construct, exception(rule, reason).build());
    }

    /** Excepts only the wildcards whose finding, such as {@code Resource::*}, matches the pattern. */
    static void exceptWildcard(IConstruct construct, String pattern, String reason) {
        var findings = RegexAppliesTo.builder().regex("/" + pattern + "/").build();
        add(construct, exception("IAM5", reason).appliesTo(List.of(findings)).build());
    }

    private static NagPackSuppression.Builder exception(String rule, String reason) {
        return NagPackSuppression.builder().id("AwsSolutions-" + rule).reason(reason);
    }

    private static void add(IConstruct construct, NagPackSuppression exception) {
        NagSuppressions.addResourceSuppressions(construct, List.of(exception), true);
    }
}
