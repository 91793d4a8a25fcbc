//! Statements that DataFusion alone gets wrong.

use crate::sandbox::{Sandbox, assert_contains};
use crate::synthetic::steady;

#[test]
fn any_and_all_tell_the_outer_column_from_the_inner_one() {
    let sandbox = Sandbox::with_capture(&[("t", &steady(4, &[100, 300, 200]))]);
    for (condition, layers) in [
        ("median_us >= ALL (SELECT median_us FROM layer_stats)", "id_2"),
        ("median_us > ANY (SELECT median_us FROM layer_stats)", "id_2 | id_3"),
        ("layer = ANY (SELECT layer FROM layer_stats WHERE ordinal = 0)", "id_1"),
        ("layer <> ALL (SELECT layer FROM layer_stats WHERE ordinal = 0)", "id_2 | id_3"),
        ("median_us > ALL (SELECT median_us FROM layer_stats WHERE false)", "id_1 | id_2 | id_3"),
        (r#"layer = ANY('{"id_1",id_3}')"#, "id_1 | id_3"),
    ] {
        sandbox.check(&format!("SELECT layer FROM layer_stats WHERE {condition} ORDER BY 1"), layers);
    }
}

#[test]
fn subqueries_see_their_outer_row_and_keep_null_apart_from_false() {
    let (sandbox, tables) = (
        Sandbox::new(),
        "WITH t(k, n) AS (VALUES (1, 1), (1, 2), (2, 3), (2, 4)), u(k, n) AS (VALUES (1, 1), (2, 3), (2, NULL))",
    );
    for (condition, rows) in [
        ("n >= ALL (SELECT i.n FROM t i WHERE i.k = t.k)", "2 | 4"),
        ("n > ANY (SELECT u.n AS m FROM u WHERE u.k = t.k)", "2 | 4"),
        ("n NOT IN (SELECT n FROM u) OR n = 4", "4"),
        ("n NOT IN (SELECT u.n FROM u WHERE u.k = t.k)", "2"),
        ("(n IN (SELECT n FROM u)) IS NULL", "2 | 4"),
        ("n IN (SELECT n FROM t ORDER BY n DESC LIMIT 1) OR n = 1", "1 | 4"),
        ("EXISTS (SELECT 1 FROM u WHERE u.n = t.n LIMIT 1)", "1 | 3"),
        ("(n = ANY([1, NULL])) IS NULL", "2 | 3 | 4"),
    ] {
        sandbox.check(&format!("{tables} SELECT n FROM t WHERE {condition} ORDER BY 1"), rows);
    }
}

#[test]
fn forms_that_would_mean_something_else_are_refused_with_the_alternative() {
    let tables = "WITH t(k) AS (VALUES (1), (1)), u(k) AS (VALUES (1), (2))";
    for (sql, alternative) in [
        ("SELECT k FROM t EXCEPT ALL SELECT k FROM u", "row_number()"),
        ("SELECT k FROM t INTERSECT ALL SELECT k FROM u", "row_number()"),
        ("SELECT k FROM t FULL JOIN u USING (k)", "coalesce"),
        ("SELECT * FROM t RIGHT JOIN u USING (k)", "coalesce"),
        ("SELECT k FROM u WHERE 0 IN (SELECT count(*) FROM t WHERE t.k = u.k)", "scalar subquery"),
        ("SELECT k FROM u WHERE EXISTS (SELECT max(k) FROM t WHERE t.k = u.k)", "scalar subquery"),
        ("SELECT k FROM u WHERE EXISTS (SELECT 1 FROM t WHERE t.k = u.k OFFSET 2)", "scalar subquery"),
        ("SELECT k FROM u WHERE k IN (SELECT rank() OVER (ORDER BY t.k) FROM t WHERE t.k = u.k)", "scalar subquery"),
        ("SELECT 'conv1' SIMILAR TO 'conv%'", "LIKE"),
        ("SELECT k FROM t TABLESAMPLE BERNOULLI (10)", "random()"),
        ("SELECT k / 1_000 FROM t", "1000"),
    ] {
        let output = Sandbox::new().run_with_input(&["query"], &format!("{tables} {sql}"));
        assert_eq!(output.status, 2, "{sql}");
        assert_contains(&output.err, &[alternative]);
    }
    let qualified = "SELECT coalesce(t.k, u.k) FROM t FULL JOIN u USING (k) ORDER BY 1";
    Sandbox::new().check(&format!("{tables} {qualified}"), "1 | 1 | 2");
}

#[test]
fn a_time_keeps_its_hour_when_it_loses_its_zone() {
    let in_tokyo = "(TIMESTAMPTZ '2026-03-04T20:00:00Z' AT TIME ZONE 'Asia/Tokyo')";
    let sql = format!("SELECT date_part('hour', {in_tokyo}::TIMESTAMP), {in_tokyo} >= DATE '2026-03-05'");
    Sandbox::new().check(&sql, "5,true");
}

#[test]
fn nulls_sort_last_unless_asked_and_dates_take_postgresql_s_patterns() {
    let (sandbox, values) = (Sandbox::new(), "FROM (VALUES (1), (NULL), (2)) t(n)");
    sandbox.check(&format!("SELECT n {values} ORDER BY 1 DESC LIMIT 2"), "2 | 1");
    sandbox.check(&format!("SELECT n IS NULL {values} ORDER BY n DESC NULLS FIRST LIMIT 1"), "true");
    for pattern in ["YYYY-MM-DD HH24:MI", "%Y-%m-%d %H:%M"] {
        sandbox.check(&format!("SELECT to_char(TIMESTAMP '2026-03-04 15:06:07', '{pattern}')"), "2026-03-04 15:06");
    }
}
