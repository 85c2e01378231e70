package com.example.uploads;

import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.OptionalLong;

/** The files, in PostgreSQL. */
record FileTable(String jdbcUrl) {
    /** False if the name is taken. */
    boolean insert(String owner, String name, byte[] content) throws SQLException {
        try (Connection connection = DriverManager.getConnection(jdbcUrl);
                PreparedStatement insert =
                        connection.prepareStatement("insert into files values (?, ?, ?) on conflict do nothing")) {
            insert.setString(1, owner);
            insert.setString(2, name);
            insert.setBytes(3, content);
            return insert.executeUpdate() == 1;
        }
    }

    /** A transaction, which closing rolls back unless it was committed. */
    Connection begin() throws SQLException {
        Connection connection = DriverManager.getConnection(jdbcUrl);
        connection.setAutoCommit(false);
        return connection;
    }

    /** The size of the file, if there is one and the receiver has none of that name. */
    OptionalLong changeOwner(Connection transaction, String owner, String name, String receiver) throws SQLException {
        try (PreparedStatement update = transaction.prepareStatement("""
                update files f set owner = ? where owner = ? and name = ?
                and not exists (select from files where owner = ? and name = f.name)
                returning octet_length(content)""")) {
            update.setString(1, receiver);
            update.setString(2, owner);
            update.setString(3, name);
            update.setString(4, receiver);
            return size(update);
        }
    }

    /** The size of the file that was deleted. */
    OptionalLong delete(String owner, String name) throws SQLException {
        try (Connection connection = DriverManager.getConnection(jdbcUrl);
                PreparedStatement delete = connection.prepareStatement(
                        "delete from files where owner = ? and name = ? returning octet_length(content)")) {
            delete.setString(1, owner);
            delete.setString(2, name);
            return size(delete);
        }
    }

    private static OptionalLong size(PreparedStatement statement) throws SQLException {
        try (ResultSet rows = statement.executeQuery()) {
            return rows.next() ? OptionalLong.of(rows.getLong(1)) : OptionalLong.empty();
        }
    }
}
