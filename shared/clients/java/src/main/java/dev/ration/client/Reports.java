package dev.ration.client;

import java.time.Duration;
import java.util.function.Predicate;

/** Tells the service of work that is done: now, or from the backlog once it answers again. */
final class Reports {
    final Backlog backlog = new Backlog();

    private final BacklogSender sender;
    private final Reporter reporter;

    Reports(BacklogSender sender) {
        this.sender = sender;
        this.reporter = new Reporter(backlog, sender);
    }

    void free(Demand demand, String key) {
        if (backlog.concerns(demand.subject())) {
            freeLater(demand, key);
        } else if (backlog.isFull()) {
            sender.send(freeCall(demand, key));
        } else {
            sendOrQueue(freeCall(demand, key), UnavailableException.class::isInstance);
        }
    }

    void freeLater(Demand demand, String key) {
        if (backlog.isFull()) {
            throw new UnavailableException(0, "Too many reports are waiting for Ration to take another", false);
        }
        queue(freeCall(demand, key));
        reporter.soon();
    }

    Decision send(BacklogSender.Call call) {
        return sender.send(call);
    }

    void sendOrQueue(BacklogSender.Call call, Predicate<RationException> queued) {
        try {
            sender.send(call);
        } catch (RationException e) {
            if (!queued.test(e)) {
                throw e;
            }
            queue(call);
        }
    }

    /** False if the reservation has ended or the service gave no answer. */
    boolean extend(BacklogSender.Call call) {
        try {
            sender.send(call);
            return true;
        } catch (RationException e) {
            if (e instanceof UnavailableException || e.status() == 409) {
                return false;
            }
            throw e;
        }
    }

    /** For a reserve that got no answer. */
    void releaseUnseen(UnavailableException outage, BacklogSender.Call release) {
        if (outage.mayHaveLanded() && !backlog.isFull()) {
            queue(release);
        }
    }

    void add(LocalUsage usage) {
        if (!backlog.add(usage)) {
            usage.settle();
        }
        reporter.later();
    }

    void addToTab(Chain chain, long amount, long nowMillis) {
        if (chain.addToTab(amount, nowMillis)) {
            backlog.add(chain);
            reporter.later();
        }
    }

    void hurry() {
        reporter.soon();
    }

    void finish(Duration patience) {
        reporter.finish(patience);
    }

    private static BacklogSender.Call freeCall(Demand demand, String key) {
        return new BacklogSender.Call(demand.subject(), BacklogSender.FREE, demand.keyed(key));
    }

    private void queue(BacklogSender.Call call) {
        backlog.add(call);
        reporter.later();
    }
}
