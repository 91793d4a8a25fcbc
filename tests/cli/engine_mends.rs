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
fn set_operations_that_keep_repeats_are_refused_with_the_alternative() {
    for operation in ["EXCEPT", "INTERSECT"] {
        let sql = format!("SELECT count(*) FROM ((VALUES (1),(1),(1)) {operation} ALL (VALUES (1)))");
        let output = Sandbox::new().run_with_input(&["query"], &sql);
        assert_eq!(output.status, 2);
        assert_contains(&output.err, &[&format!("{operation} ALL"), "row_number()"]);
    }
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
