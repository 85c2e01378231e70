package dev.ration.cli;

/** The exit codes. */
final class Exit {
    static final int DONE = 0;
    static final int FAILED = 1;
    static final int WRONG_INPUT = 2;
    static final int UNAVAILABLE = 3;
    static final int DENIED = 4;
    static final int DIFFERS = 5;

    private Exit() {}
}
