package com.example.uploads;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpHandler;
import dev.ration.client.Decision;
import dev.ration.client.Hold;
import dev.ration.client.RationClient;
import dev.ration.client.RationException;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.OptionalLong;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Stores, hands over and deletes the files at {@code /USER/FILE}, under a quota and a daily budget of calls. */
record Uploads(RationClient ration, FileTable files) implements HttpHandler {
    private static final Pattern PATH = Pattern.compile("/([\\w.-]{1,64})/([\\w.-]{1,200})");
    private static final Pattern RECEIVER = Pattern.compile("to=([\\w.-]{1,64})");
    private static final int LARGEST_FILE_BYTES = 50_000_000;

    private record Reply(int status, String text) {}

    @Override
    public void handle(HttpExchange exchange) throws IOException {
        Reply reply;
        try {
            reply = answer(exchange);
        } catch (SQLException | RationException e) {
            System.getLogger("uploads").log(System.Logger.Level.ERROR, "A request failed", e);
            reply = new Reply(500, "Something went wrong on our side.");
        }
        try (exchange) {
            // A caller that is still sending would see a broken connection and not the reply.
            exchange.getRequestBody().readNBytes(LARGEST_FILE_BYTES);
            exchange.getResponseHeaders().set("Content-Type", "text/plain; charset=utf-8");
            exchange.sendResponseHeaders(reply.status(), 0);
            exchange.getResponseBody().write((reply.text() + "\n").getBytes(UTF_8));
        }
    }

    private Reply answer(HttpExchange exchange) throws IOException, SQLException {
        Matcher path = PATH.matcher(exchange.getRequestURI().getPath());
        if (!path.matches()) {
            return new Reply(404, "Files are at /USER/FILE.");
        }
        String user = path.group(1);
        Decision call = ration.meter("user:" + user, "file-calls", 1);
        if (!call.allowed()) {
            return refusal(call, 429);
        }
        return switch (exchange.getRequestMethod()) {
            case "PUT" -> upload(user, path.group(2), exchange);
            case "POST" -> handOver(user, path.group(2), exchange);
            case "DELETE" -> delete(user, path.group(2));
            default -> new Reply(405, "Use PUT, POST or DELETE.");
        };
    }

    /** Every way out but the commit, an exception included, gives the quota back. */
    private Reply upload(String user, String name, HttpExchange exchange) throws IOException, SQLException {
        String length = exchange.getRequestHeaders().getFirst("Content-Length");
        if (length == null) {
            return new Reply(411, "Send a Content-Length.");
        }
        long size = Long.parseLong(length);
        if (size > LARGEST_FILE_BYTES) {
            return new Reply(413, "A file has at most " + LARGEST_FILE_BYTES + " bytes.");
        }
        try (Hold hold = ration.reserve("user:" + user, "storage", size)) {
            if (!hold.allowed()) {
                return refusal(hold.decision(), 507);
            }
            byte[] content = exchange.getRequestBody().readAllBytes();
            if (!files.insert(user, name, content)) {
                return new Reply(409, "That file exists.");
            }
            hold.commit(content.length);
            return new Reply(201, "Stored.");
        }
    }

    private Reply handOver(String user, String name, HttpExchange exchange) throws SQLException {
        Matcher query = RECEIVER.matcher(String.valueOf(exchange.getRequestURI().getQuery()));
        if (!query.matches()) {
            return new Reply(400, "Name the receiver with ?to=USER.");
        }
        String receiver = query.group(1);
        try (Connection transaction = files.begin()) {
            OptionalLong size = files.changeOwner(transaction, user, name, receiver);
            if (size.isEmpty()) {
                return new Reply(409, "There is no such file, or its name is taken.");
            }
            Decision transfer = ration.transfer("user:" + user, "user:" + receiver, "storage", size.getAsLong());
            if (!transfer.allowed()) {
                return refusal(transfer, 507);
            }
            transaction.commit();
            return new Reply(200, "Handed over.");
        }
    }

    private Reply delete(String user, String name) throws SQLException {
        OptionalLong size = files.delete(user, name);
        size.ifPresent(bytes -> ration.free("user:" + user, "storage", bytes));
        return size.isPresent() ? new Reply(200, "Deleted.") : new Reply(404, "There is no such file.");
    }

    private static Reply refusal(Decision decision, int status) {
        return decision instanceof Decision.Refused refused
                ? new Reply(
                        status,
                        "You are " + refused.shortfall() + " short of "
                                + refused.standing().resource() + ".")
                : new Reply(503, "Try again in a moment.");
    }
}
