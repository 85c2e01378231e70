package dev.ration.redis.spread;

import static java.util.Objects.requireNonNull;

import dev.ration.flow.Lists;
import dev.ration.flow.Steps;
import dev.ration.problem.Outage;
import dev.ration.quota.Charge;
import dev.ration.quota.fast.Counter;
import dev.ration.quota.fast.CounterStore.Outcome;
import dev.ration.quota.fast.CounterStore.Seeder;
import dev.ration.quota.fast.CounterStore.Status;
import dev.ration.redis.RedisKeys;
import dev.ration.redis.charge.BatchSender;
import dev.ration.redis.charge.ChargeBatch.Action;
import dev.ration.redis.charge.ChargeBatch.Reply;
import dev.ration.redis.charge.ChargeBatch.Sign;
import dev.ration.terms.Chain;
import dev.ration.terms.Terms;
import io.smallrye.mutiny.Uni;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Takes charges through their steps in rounds. In each round the steps of one bucket go together and in order, and
 * whatever held one up (a missing counter, slices that are out) is seen to before the next.
 */
record Rounds(
        RedisKeys keys,
        BatchSender<Step> sender,
        Spreading spreading,
        TakeBacks takeBacks,
        Notes notes,
        Serials serials) {
    Uni<List<Outcome>> charge(List<Charge> charges, Seeder seeder) {
        int place = spreading.nextPlace();
        List<SplitCharge> splits = new ArrayList<>(charges.size());
        boolean mayBeUndone = false;
        for (Charge charge : charges) {
            SplitCharge split = new SplitCharge(charge, steps(charge, place), keys, serials);
            splits.add(split);
            mayBeUndone |= !split.hasOneStep() && charge.kind() == Charge.Kind.SPEND;
        }
        Uni<Void> driven =
                mayBeUndone && splits.size() > 1 ? driveWithCare(charges, splits, seeder) : drive(splits, seeder);
        return driven.map(done -> Lists.map(splits, SplitCharge::outcome));
    }

    /** Goes on with charges of one step each, whose first round gave these replies. */
    Uni<List<Outcome>> resume(List<Charge> charges, List<Reply> replies, Seeder seeder) {
        List<SplitCharge> splits =
                Lists.map(charges, charge -> new SplitCharge(charge, steps(charge, 0), keys, serials));
        return takeIn(splits, Lists.map(splits, SplitCharge::step), replies, seeder)
                .chain(() -> driveRest(splits, seeder))
                .map(done -> Lists.map(splits, SplitCharge::outcome));
    }

    Uni<Long> correct(Chain chain, long used, Seeder seeder) {
        Charge charge = Charge.of(Charge.Kind.RECORD, chain, used, true);
        List<Step> steps = new ArrayList<>(
                List.of(Step.of(Action.SET, charge, charge.parts().subList(0, 1), keys)));
        chain.terms().stream()
                .skip(1)
                .forEach(terms -> steps.add(Step.of(Action.SHIFT, charge, List.of(new Charge.Part(terms, 0)), keys)));
        var split = new SplitCharge(charge, steps, keys, serials);
        return drive(List.of(split), seeder).chain(() -> {
            Throwable failure = split.failure();
            return failure != null ? Steps.fail(failure) : Steps.just(used - split.replaced());
        });
    }

    private List<Step> steps(Charge charge, int place) {
        Action action = Action.of(charge);
        if (keys.isSingle()) {
            return new ArrayList<>(List.of(Step.of(action, charge, charge.parts(), keys)));
        }
        List<Step> steps = new ArrayList<>();
        Map<Integer, List<Charge.Part>> byBucket = new LinkedHashMap<>();
        for (Charge.Part part : charge.parts()) {
            Step spread = spreading.divert(action, charge, part, place);
            if (spread != null) {
                steps.add(spread);
            } else {
                byBucket.computeIfAbsent(keys.bucket(part.terms().subject()), bucket -> new ArrayList<>())
                        .add(part);
            }
        }
        // A spread counter has room, so it goes last, where it is least likely to be undone.
        steps.addAll(0, Lists.map(byBucket.values(), parts -> Step.of(action, charge, parts, keys)));
        return steps;
    }

    /**
     * A charge that is later undone would mislead the entries behind it. So an array whose entries cross buckets goes
     * together only when a look shows room for all of it, and otherwise one entry at a time.
     */
    private Uni<Void> driveWithCare(List<Charge> charges, List<SplitCharge> splits, Seeder seeder) {
        Map<Counter, Charge.Part> totals = new LinkedHashMap<>();
        for (Charge charge : charges) {
            for (Charge.Part part : charge.parts()) {
                totals.merge(
                        Counter.of(part.terms()),
                        part,
                        (sum, more) -> new Charge.Part(sum.terms(), sum.amount() + more.amount()));
            }
        }
        List<Charge> looks = Lists.map(
                totals.values(),
                total -> Charge.of(Charge.Kind.LOOK, new Chain(List.of(total.terms())), total.amount(), false));
        return charge(looks, seeder)
                .chain(seen -> seen.stream().anyMatch(outcome -> outcome.status() == Status.REFUSED)
                        ? Steps.inTurn(splits, split -> drive(List.of(split), seeder))
                        : drive(splits, seeder));
    }

    private Uni<Void> drive(List<SplitCharge> splits, Seeder seeder) {
        Uni<?> round;
        if (keys.isSingle() || splits.size() == 1) {
            round = run(splits, seeder);
        } else {
            Map<Integer, List<SplitCharge>> byBucket = new HashMap<>();
            splits.forEach(split -> byBucket.computeIfAbsent(split.step().bucket(), bucket -> new ArrayList<>())
                    .add(split));
            round = Steps.all(List.copyOf(byBucket.values()), keys.buckets(), together -> run(together, seeder));
        }
        return round.chain(() -> driveRest(splits, seeder));
    }

    private Uni<Void> driveRest(List<SplitCharge> splits, Seeder seeder) {
        List<SplitCharge> left = new ArrayList<>(splits);
        left.removeIf(SplitCharge::isOver);
        return left.isEmpty() ? Steps.done() : drive(left, seeder);
    }

    private Uni<Void> run(List<SplitCharge> together, Seeder seeder) {
        int length = sender.firstRun(Lists.map(together, SplitCharge::step));
        List<Step> steps = Lists.map(together.subList(0, length), SplitCharge::noted);
        Uni<List<Reply>> sent = takeBacks.isFull()
                ? Steps.just(List.of(
                        Reply.failed(Outage.lasting("Too many calls to Redis are still to be taken back"), null)))
                : sender.send(steps);
        return sent.chain(replies -> takeIn(together.subList(0, length), steps, replies, seeder));
    }

    private Uni<Void> takeIn(List<SplitCharge> splits, List<Step> steps, List<Reply> replies, Seeder seeder) {
        Throwable failure = replies.get(0).failure();
        if (failure != null) {
            return replies.get(0).doubt() == null
                    ? Steps.each(splits, split -> abandon(split, failure))
                    : abandonInDoubt(splits, failure, replies);
        }
        List<Uni<Void>> repairs = new ArrayList<>(0);
        for (int i = 0; i < steps.size(); i++) {
            SplitCharge split = splits.get(i);
            Reply reply = replies.get(i);
            if (reply.status() == null) {
                repairs.add(repair(split, reply, seeder));
                continue;
            }
            if (!keys.isSingle()) {
                spreading.note(split.step(), reply);
            }
            List<TakeBack> back = split.advance(reply);
            if (!back.isEmpty()) {
                repairs.add(takeBack(split, back));
            } else if (steps.get(i).note() != null && (split.isOver() || !reply.took())) {
                split.end(true);
            }
        }
        return repairs.isEmpty() ? Steps.done() : Steps.each(repairs, repair -> repair);
    }

    private Uni<Void> repair(SplitCharge split, Reply reply, Seeder seeder) {
        Step step = split.step();
        List<Uni<?>> needed = new ArrayList<>();
        for (int i = 0; i < step.parts().size(); i++) {
            Terms terms = step.parts().get(i).terms();
            Sign sign = reply.signs().get(i);
            if (step.spreadKey() != null) {
                split.leaveSpread();
                needed.add(sign == Sign.PLAIN ? Steps.done() : spreading.renew(terms, step.place()));
            } else if (sign == Sign.MISSING) {
                needed.add(seeder.seed(terms));
            } else if (sign == Sign.RECALL) {
                needed.add(spreading.recall(Counter.of(terms)));
            } else if (sign == Sign.EARLIER) {
                String claim = keys.claim(step.bucket(), requireNonNull(step.claim()));
                needed.add(Steps.ifPossible(takeBacks.settleRecorded(claim))
                        .chain(() -> notes.resolveOn(step.bucket(), claim))
                        .invoke(split::settled));
            }
        }
        if (!needed.isEmpty() && !split.mayRepair()) {
            return abandon(split, Outage.lasting("Redis keeps losing a counter"));
        }
        return Steps.each(needed, work -> work).onFailure().recoverWithUni(failure -> abandon(split, failure));
    }

    private Uni<Void> abandon(SplitCharge split, Throwable failure) {
        return takeBack(split, split.fail(failure, null));
    }

    private Uni<Void> abandonInDoubt(List<SplitCharge> splits, Throwable failure, List<Reply> replies) {
        List<List<TakeBack>> charges = new ArrayList<>();
        for (int i = 0; i < splits.size(); i++) {
            List<TakeBack> back = splits.get(i).fail(failure, replies.get(i).doubt());
            if (!back.isEmpty()) {
                charges.add(back);
            }
        }
        splits.forEach(split -> split.end(false));
        return takeBacks.record(charges);
    }

    private Uni<Void> takeBack(SplitCharge split, List<TakeBack> steps) {
        return takeBacks.insist(steps).invoke(split::end).replaceWithVoid();
    }
}
