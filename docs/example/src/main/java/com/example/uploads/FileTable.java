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

    /** The size of the file that was deleted. */
    OptionalLong delete(String owner, String name) throws SQLException {
        try (Connection connection = DriverManager.getConnection(jdbcUrl);
                PreparedStatement delete = connection.prepareStatement(
                        "delete from files where owner = ? and name = ? returning octet_length(content)")) {
            delete.setString(1, owner);
            delete.setString(2, name);
            try (ResultSet deleted = delete.executeQuery()) {
                return deleted.next() ? OptionalLong.of(deleted.getLong(1)) : OptionalLong.empty();
            }
        }
    }
}
