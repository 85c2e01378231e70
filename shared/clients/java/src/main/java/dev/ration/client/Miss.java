package dev.ration.client;

/** One attempt that decided nothing. */
final class Miss extends Exception {
    final int status;
    final boolean fromRation;
    final boolean mayHaveLanded;

    Miss(int status, String detail, boolean fromRation, boolean mayHaveLanded) {
        super(detail, null, false, false);
        this.status = status;
        this.fromRation = fromRation;
        this.mayHaveLanded = mayHaveLanded;
    }

    /** Whether an answer of Ration's, to a request or to one entry, leaves the matter open. */
    static boolean isMiss(int status, String code) {
        return status >= 500 || status == 408 || code.equals("in-progress");
    }
}
