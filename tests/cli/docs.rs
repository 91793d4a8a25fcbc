//! The examples in the README and the docs work, and print what a `text` block right after them shows.
//! Those that need a user's own files are fenced as `text` or `bash`, and not as `sh` or `sql`.

use std::fs;

use crate::sandbox::{Sandbox, project};

/// Runs a block's commands, and returns the output of each.
fn run_example(sandbox: &Sandbox, language: &str, block: &str) -> Vec<String> {
    if language == "sql" {
        return vec![sandbox.query(block, "table")];
    }
    let commands = block.split(['\n', '&']).filter(|_| language == "sh").filter_map(|line| {
        let line = line.split(" #").next().unwrap().trim();
        line.strip_prefix("vaisql ").or(line.strip_prefix("cargo run -q -- "))
    });
    let quoted = regex::Regex::new(r#""[^"]*""#).unwrap();
    let run = |command: &str| match command.strip_prefix("query ") {
        Some(sql) => sandbox.query(sql.trim_matches('"'), "table"),
        // The sandbox knows no quotes.
        None => sandbox.ok(&quoted.replace_all(command, "words").replace("fixtures/", "@fixtures/")),
    };
    commands.map(run).collect()
}

/// Where a line breaks depends on the terminal.
fn words(text: &str) -> String {
    Vec::from_iter(text.split_whitespace()).join(" ")
}

#[test]
fn every_example_runs_and_prints_what_is_shown() {
    let pages = fs::read_dir(project("docs")).unwrap().map(|entry| entry.unwrap().path());
    let mut pages: Vec<_> = pages.filter(|page| page.is_file()).chain([project("README.md")]).collect();
    pages.sort();
    let (mut examples, mut shown) = (0, 0);
    for page in pages {
        let (sandbox, text) = (Sandbox::new(), fs::read_to_string(&page).unwrap());
        sandbox.ok("ingest @fixtures/demo/baseline/read_ch0.zip --run earlier");
        let mut outputs = Vec::<String>::new();
        for pair in Vec::from_iter(text.split("```")).chunks_exact(2) {
            let (prose, (language, block)) = (pair[0], pair[1].split_once('\n').unwrap());
            if let Some(output) = outputs.last().filter(|_| language == "text" && prose.trim().is_empty()) {
                assert!(words(output).contains(&words(block)), "{} should show:\n{output}", page.display());
                shown += 1;
            }
            outputs = run_example(&sandbox, language, block);
            examples += outputs.len();
        }
    }
    assert!(examples > 15 && shown > 1, "only {examples} examples and {shown} outputs were found");
}
