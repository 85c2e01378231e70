package dev.ration.cli;

/** The service would not do what was asked, for what it has stored. */
final class Refused extends RuntimeException {
    Refused(String message) {
        super(message);
    }
}
