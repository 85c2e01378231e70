package dev.ration.notify;

import io.smallrye.mutiny.Uni;

/** One way of reaching people, set by the operator. */
public interface Channel {
    /** Such as {@code email} or {@code webhook-2}. Waiting deliveries are stored under it. */
    String name();

    /** Sends once. False means that there is nobody to send to. */
    Uni<Boolean> send(Notification notification);

    /** A send that did not succeed. The message is logged and shown, so it holds no secret and no address. */
    final class Failure extends RuntimeException {
        public Failure(String reason) {
            super(reason, null, false, false);
        }

        /** Libraries' messages can repeat a URL or a recipient, so only the kind of fault is kept. */
        public static Failure of(Throwable fault) {
            if (fault instanceof Failure failure) {
                return failure;
            }
            Throwable root = fault;
            while (root.getCause() != null) {
                root = root.getCause();
            }
            return new Failure("Could not be sent: " + root.getClass().getSimpleName());
        }
    }
}
