//! The descriptions in the schema and in `sql/` agree with what queries give, and with the docs.

use std::fmt::Write;
use std::fs;

use serde_json::Value;

use crate::sandbox::{Sandbox, project};

fn shell_rows(sandbox: &Sandbox, commands: impl Iterator<Item = String>) -> Vec<Vec<Value>> {
    let output = sandbox.run_with_input(&["--format", "json"], &commands.collect::<Vec<_>>().join("\n"));
    assert_eq!(output.status, 0, "{}", output.err);
    output.out.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

fn text<'a>(row: &'a Value, column: &str) -> &'a str {
    row[column].as_str().unwrap()
}

/// Set `UPDATE_DOCS=1` to rewrite the page.
#[test]
fn every_column_is_described_and_the_reference_is_current() {
    let sandbox = Sandbox::new();
    sandbox.ok("ingest @fixtures/onnxruntime/convnet.json");
    let relations = shell_rows(&sandbox, [".tables".to_owned()].into_iter()).remove(0);
    let described =
        shell_rows(&sandbox, relations.iter().map(|relation| format!(".describe {}", text(relation, "name"))));
    let planned = shell_rows(
        &sandbox,
        relations.iter().map(|relation| {
            let arguments = if relation["kind"] == "function" { "('latest', 'latest')" } else { "" };
            format!("DESCRIBE SELECT * FROM {}{arguments};", text(relation, "name"))
        }),
    );

    let mut page = "# Tables, views and functions\n\nThis page is generated from the declarations in `src/schema/` and the headers in `sql/`.\n\
                    `.describe NAME` in the shell shows the same text. NULL always means not measured or not known.\n"
        .to_owned();
    let mut last_kind = "";
    for ((relation, described), planned) in relations.iter().zip(&described).zip(&planned) {
        let names = |rows: &[Value], column| rows.iter().map(|row| text(row, column).to_owned()).collect::<Vec<_>>();
        assert_eq!(names(described, "column"), names(planned, "column_name"), "{relation}");
        if std::mem::replace(&mut last_kind, text(relation, "kind")) != last_kind {
            page += match last_kind {
                "table" => "\n## Tables\n",
                "view" => "\n## Views\n",
                _ => "\n## Table functions\n",
            };
        }
        write!(
            page,
            "\n### {}\n\n{}\n\n| Column | Type | Meaning |\n|---|---|---|\n",
            text(relation, "name"),
            text(relation, "holds")
        )
        .unwrap();
        for (column, plan) in described.iter().zip(planned) {
            let kind = text(plan, "data_type").split('(').next().unwrap();
            assert!(
                ["Int32", "Int64", "Float64", "Boolean", "Utf8", "Timestamp"].contains(&kind),
                "{relation}: {plan}"
            );
            writeln!(page, "| `{}` | {kind} | {} |", text(column, "column"), text(column, "meaning")).unwrap();
        }
    }
    let path = project("docs/reference.md");
    if std::env::var_os("UPDATE_DOCS").is_some() {
        fs::write(&path, &page).unwrap();
    }
    assert!(
        fs::read_to_string(path).unwrap().replace('\r', "") == page,
        "docs/reference.md is out of date; run this test with UPDATE_DOCS=1"
    );
}

#[test]
fn every_report_runs_and_has_the_columns_that_its_header_lists() {
    let sandbox = Sandbox::new();
    sandbox.ok("ingest @fixtures/onnxruntime/convnet.json");
    for report in shell_rows(&sandbox, [".report".to_owned()].into_iter()).remove(0) {
        let name = text(&report, "report");
        let sql = fs::read_to_string(project(&format!("sql/reports/{name}.sql"))).unwrap().replace('\r', "");
        let column_lines = sql.split("\n--\n").nth(1).unwrap().lines().filter_map(|line| line.strip_prefix("-- "));
        let documented: Vec<&str> =
            column_lines.filter_map(|line| line.split(' ').next()).filter(|name| !name.is_empty()).collect();
        assert_eq!(
            sandbox.ok(&format!("report {name} --format csv")).lines().next().unwrap(),
            documented.join(","),
            "{name}"
        );
    }
}

#[test]
fn the_demonstration_is_what_its_generator_writes() {
    let sandbox = Sandbox::new();
    crate::generator::demo::write(&sandbox.path("fresh"));
    sandbox.ok("ingest fresh --run fresh --all-files");
    sandbox.ok("ingest @fixtures/demo --run kept --all-files");
    for table in ["layer_executions", "layer_counters", "run_properties"] {
        let rows = |run: &str| {
            let text = sandbox.query(&format!("SELECT * EXCLUDE (run_id) FROM {table} WHERE run_id = '{run}'"), "csv");
            text.lines().map(str::to_owned).collect::<std::collections::BTreeSet<_>>()
        };
        assert!(rows("fresh") == rows("kept"), "{table} differs; run `cargo run --example make-fixtures`");
    }
}

#[test]
fn the_docs_list_exactly_the_codes_of_the_notes() {
    fn sources(folder: &std::path::Path) -> String {
        let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
        paths.map(|path| if path.is_dir() { sources(&path) } else { fs::read_to_string(path).unwrap() }).collect()
    }
    let codes = |pattern: &str, text: &str| -> std::collections::BTreeSet<String> {
        regex::Regex::new(pattern).unwrap().captures_iter(text).map(|found| found[1].to_owned()).collect()
    };
    let in_code = codes(r#"Note::(?:info|warning|error)\(\s*"(\w+)""#, &sources(&project("src")));
    assert_eq!(in_code, codes(r"(?m)^\| `(\w+)` \|", &fs::read_to_string(project("docs/notes.md")).unwrap()));
}
