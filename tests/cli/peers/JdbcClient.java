import java.net.URI;
import java.sql.*;
import java.util.*;

/** Prints what a tool such as DBeaver learns through JDBC, one answer to a line. It takes the port's URL. */
public class JdbcClient {
    static void print(String title, ResultSet rows, String... columns) throws SQLException {
        var all = new ArrayList<String>();
        while (rows.next()) for (var column : columns) all.add(String.valueOf(rows.getObject(column)));
        System.out.println(title + " " + all);
    }

    public static void main(String[] arguments) throws Exception {
        var url = new URI(arguments[0]);
        var login = url.getUserInfo().split(":");
        try (var connection = DriverManager.getConnection("jdbc:postgresql://" + url.getHost() + ":" + url.getPort() + "/vaisql", login[0], login[1])) {
            var about = connection.getMetaData();
            print("catalogs", about.getCatalogs(), "TABLE_CAT");
            print("schemas", about.getSchemas(), "TABLE_SCHEM");
            print("tables", about.getTables(null, "public", "runs", null), "TABLE_TYPE", "REMARKS");
            print("columns", about.getColumns(null, "public", "run\\_members", "%"), "COLUMN_NAME", "TYPE_NAME");
            print("primary", about.getPrimaryKeys(null, "public", "runs"), "COLUMN_NAME");
            print("imported", about.getImportedKeys(null, "public", "runs"), "FK_NAME");
            print("exported", about.getExportedKeys(null, "public", "runs"), "FK_NAME");
            print("indexes", about.getIndexInfo(null, "public", "runs", false, true), "INDEX_NAME");
            print("functions", about.getFunctions(null, "public", "%"), "FUNCTION_NAME");
            print("own types", about.getUDTs(null, "public", "%", null), "TYPE_NAME");
            print("privileges", about.getTablePrivileges(null, "public", "runs"), "PRIVILEGE");
            print("types", about.getTypeInfo(), "TYPE_NAME");
            System.out.println("limits " + about.getMaxColumnsInIndex() + " " + about.getMaxColumnNameLength() + " " + about.getSQLKeywords().isEmpty());

            connection.setAutoCommit(false);
            var query = connection.prepareStatement("SELECT s.layer, [s.ordinal] AS places FROM layer_stats s JOIN runs r USING (run_id) WHERE run_id = ? AND s.ordinal < ? AND r.ingested_at > ? ORDER BY s.ordinal");
            query.setFetchSize(2);
            query.setString(1, "baseline");
            query.setInt(2, 3);
            query.setTimestamp(3, new Timestamp(0));
            // From the fifth time, the driver prepares it on the server.
            for (int time = 1; time <= 7; time++) print("rows " + time, query.executeQuery(), "layer", "places");
        }
    }
}
