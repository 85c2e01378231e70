package dev.ration.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.ration.client.RationException;
import dev.ration.client.UnavailableException;
import dev.ration.problem.Problem;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.PrintWriter;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.ScopeType;

/** The command line. Results go to standard output; progress and errors go to standard error. */
@Command(
        name = "ration",
        description = "Reads and sets Ration's quotas and rate limits.",
        footer = {
            "",
            "Set RATION_URL, and RATION_KEY or AWS credentials.",
            "Exit codes: 0 done, 1 refused or failed, 2 wrong arguments or file,",
            "3 unavailable, 4 not authorised, 5 differences found by --check."
        },
        subcommands = {
            UsageCommand.class,
            HistoryCommand.class,
            ReportCommand.class,
            GrantCommand.class,
            GrantsCommand.class,
            RevokeCommand.class,
            CorrectCommand.class,
            ImportCommand.class,
            CreditCommand.class,
            CreditsCommand.class,
            VoidCommand.class,
            TransferCommand.class,
            FreeCommand.class,
            ExtendCommand.class,
            RestartCommand.class,
            PoliciesCommand.class,
            RulesCommand.class,
            ActivityCommand.class,
            ResetCommand.class,
            JobCommand.class,
            ApplyCommand.class,
            ExportCommand.class,
            BackupCommand.class,
            KeysCommand.class
        })
public final class Main {
    @Option(
            names = {"-h", "--help"},
            usageHelp = true,
            scope = ScopeType.INHERIT,
            description = "Show this help.")
    boolean help;

    @Option(
            names = {"-V", "--version"},
            versionHelp = true,
            description = "Show the version of this command line.")
    boolean version;

    @Option(names = "--json", scope = ScopeType.INHERIT, description = "Print JSON, in base units.")
    boolean json;

    final Map<String, String> environment;

    private Main(Map<String, String> environment) {
        this.environment = environment;
    }

    public static void main(String[] arguments) {
        System.exit(run(System.getenv(), writer(FileDescriptor.out), writer(FileDescriptor.err), arguments));
    }

    /** Runs one command and gives its exit code. */
    public static int run(Map<String, String> environment, PrintWriter out, PrintWriter err, String... arguments) {
        // Java puts this character in place of what the locale cannot decode, which would name another subject.
        if (Stream.of(arguments).anyMatch(argument -> argument.contains("\uFFFD"))) {
            err.println("error: An argument is not text in this locale. Use a UTF-8 one, such as LC_ALL=C.UTF-8.");
            return Exit.WRONG_INPUT;
        }
        var commands = new CommandLine(new Main(environment));
        commands.getCommandSpec()
                .version("ration "
                        + Objects.toString(Main.class.getPackage().getImplementationVersion(), "(not packaged)"));
        int exit = commands.setCaseInsensitiveEnumValuesAllowed(true)
                .setOut(out)
                .setErr(err)
                .setExpandAtFiles(false)
                .setExecutionExceptionHandler((failure, command, parsed) -> explain(failure, err))
                .execute(arguments);
        if (out.checkError() && exit == Exit.DONE) {
            err.println("error: The output could not be written in full.");
            return Exit.FAILED;
        }
        return exit;
    }

    private static int explain(Exception failure, PrintWriter err) throws Exception {
        if (!(failure instanceof Problem || failure instanceof RationException || failure instanceof Refused)) {
            throw failure;
        }
        String.valueOf(failure.getMessage()).lines().forEach(line -> err.println("error: " + Human.printable(line)));
        if (failure instanceof Refused) {
            return Exit.FAILED;
        }
        if (!(failure instanceof RationException refusal) || refusal.status() == 400) {
            return Exit.WRONG_INPUT;
        }
        return refusal instanceof UnavailableException
                ? Exit.UNAVAILABLE
                : refusal.isDenied() ? Exit.DENIED : Exit.FAILED;
    }

    private static PrintWriter writer(FileDescriptor stream) {
        return new PrintWriter(new FileOutputStream(stream), true, UTF_8);
    }
}
