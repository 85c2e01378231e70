package dev.ration.redis.spread;

import dev.ration.flow.Lists;
import dev.ration.quota.Charge;
import dev.ration.redis.RedisKeys;
import dev.ration.redis.charge.ChargeBatch.Doubt;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/**
 * What undoes one step, in a form that any process can carry out. It takes effect once, however many do.
 *
 * @param id the charge's serial, and the step's place in it
 * @param bucket that of the main keys, since a slice may have been returned meanwhile
 * @param claim the key of the claim that the step rests on, or nothing
 * @param amounts what to add to each key
 * @param doubt where to find out whether the step ran, if that is not known
 */
record TakeBack(
        String id,
        int bucket,
        String claim,
        List<String> keys,
        List<Long> amounts,
        @Nullable Doubt doubt) {
    private static final int FIRST_KEY = 3;

    /** What takes a step back, but for the count that it may have replaced. */
    static TakeBack of(Step step, String id, RedisKeys names) {

        Charge.Claim claim = step.claim();
        return new TakeBack(
                id,
                names.bucket(step.parts().get(0).terms().subject()),
                claim == null ? "" : names.claim(step.bucket(), claim),
                Lists.map(step.parts(), part -> names.counter(part.terms())),
                Lists.map(step.parts(), part -> -part.amount()),
                null);
    }

    /** No key holds a control character, so those that part the fields need no escaping. */
    static TakeBack parse(String text) {
        String[] halves = text.split("\r", -1);
        String[] fields = halves[0].split("\t", -1);
        List<String> keys = new ArrayList<>();
        List<Long> amounts = new ArrayList<>();
        for (int i = FIRST_KEY; i < fields.length; i += 2) {
            keys.add(fields[i]);
            amounts.add(Long.parseLong(fields[i + 1]));
        }
        Doubt doubt = null;
        if (halves.length > 1) {
            String[] of = halves[1].split("\t", -1);
            doubt = new Doubt(of[0], Long.parseLong(of[1]), Integer.parseInt(of[2]), Boolean.parseBoolean(of[3]));
        }
        return new TakeBack(fields[0], Integer.parseInt(fields[1]), fields[2], keys, amounts, doubt);
    }

    String text() {
        var text = new StringJoiner("\t").add(id).add(Integer.toString(bucket)).add(claim);
        for (int i = 0; i < keys.size(); i++) {
            text.add(keys.get(i)).add(amounts.get(i).toString());
        }
        return doubt == null
                ? text.toString()
                : text + "\r" + doubt.receipt() + '\t' + doubt.sequence() + '\t' + doubt.offset() + '\t'
                        + doubt.replaces();
    }

    TakeBack inDoubt(Doubt unknown) {
        return new TakeBack(id, bucket, claim, keys, amounts, unknown);
    }

    /** For a step that is known to have run. {@code replaced} is the count that it overwrote, or 0. */
    TakeBack certain(long replaced) {
        return new TakeBack(id, bucket, claim, keys, Lists.map(amounts, amount -> amount + replaced), null);
    }
}
