package dev.ration.wire;

/** What a caller may do. {@link Route} says which roles each route admits. */
public enum Role {
    VIEWER,
    SUPPORT,
    SERVICE,
    ADMIN
}
