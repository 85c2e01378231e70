package dev.ration.client;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.List;

/**
 * A route that decides an array of calls, each by itself.
 *
 * @param hasId a call that is sent twice takes effect once
 */
record ArrayRoute(Transport transport, String path, boolean hasId) {
    Attempts begin() {
        return transport.begin(hasId);
    }

    /** Gives the pause before the calls that are left with no outcome are tried again. */
    long attempt(List<SharedCall<?>> calls) {
        long pauseMillis = 0;
        try {
            Transport.Answer answer = transport.postShared(path, out -> {
                out.writeStartArray();
                for (SharedCall<?> call : calls) {
                    out.writeStartObject();
                    call.writeFields(out);
                    out.writeEndObject();
                }
                out.writeEndArray();
            });
            for (int i = 0; i < calls.size(); i++) {
                pauseMillis =
                        Math.max(pauseMillis, read(calls.get(i), answer.body().path(i), answer.askedAtNanos()));
            }
        } catch (Miss miss) {
            for (SharedCall<?> call : calls) {
                pauseMillis = Math.max(pauseMillis, missed(call, miss));
            }
        } catch (RuntimeException e) {
            if (calls.size() > 1
                    && e instanceof RationException refusal
                    && refusal.code().equals("malformed-json")) {
                return attemptHalves(calls);
            }
            calls.forEach(call -> call.fail(e));
        }
        return pauseMillis;
    }

    /** One entry can make the whole array unreadable. Nothing was decided then, and halving finds that entry. */
    private long attemptHalves(List<SharedCall<?>> calls) {
        int half = calls.size() / 2;
        return Math.max(attempt(calls.subList(0, half)), attempt(calls.subList(half, calls.size())));
    }

    private long read(SharedCall<?> call, JsonNode entry, long askedAtNanos) {
        if (!entry.has("allowed")) {
            call.fail(Transport.notRation(path));
        } else if (!entry.has("status")) {
            call.answer(entry, askedAtNanos);
        } else {
            int status = entry.path("status").asInt();
            String code = entry.path("code").asText();
            String detail = entry.path("detail").asText();
            if (Miss.isMiss(status, code)) {
                return missed(call, new Miss(status, detail, true, true));
            }
            call.fail(new RationException(status, code, detail));
        }
        return 0;
    }

    private long missed(SharedCall<?> call, Miss miss) {
        long pauseMillis = call.attempts().pauseAfter(miss);
        if (pauseMillis == Attempts.GIVE_UP) {
            call.fail(transport.giveUp(call.attempts(), miss));
        }
        return pauseMillis;
    }
}
