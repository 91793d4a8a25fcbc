//! The examples in the README and the docs work. Those that need a user's own files are fenced as
//! `text` or `bash`, and not as `sh` or `sql`.

use std::fs;

use crate::sandbox::{Sandbox, project};

#[test]
fn every_example_runs() {
    let pages = fs::read_dir(project("docs")).unwrap().map(|entry| entry.unwrap().path());
    let mut pages: Vec<_> = pages.filter(|page| page.is_file()).chain([project("README.md")]).collect();
    pages.sort();
    let mut examples = 0;
    for page in pages {
        let (sandbox, text) = (Sandbox::new(), fs::read_to_string(&page).unwrap());
        sandbox.ok("ingest @fixtures/demo/baseline/read_ch0.zip --run earlier");
        for (language, block) in text.split("```").skip(1).step_by(2).filter_map(|block| block.split_once('\n')) {
            let commands = block.split(['\n', '&']).filter(|_| language == "sh").filter_map(|line| {
                let line = line.split(" #").next().unwrap().trim();
                line.strip_prefix("vaisql ").or(line.strip_prefix("cargo run -q -- "))
            });
            for command in commands {
                examples += 1;
                match command.strip_prefix("query ") {
                    Some(sql) => drop(sandbox.query(sql.trim_matches('"'), "csv")),
                    None => drop(sandbox.ok(&command.replace("fixtures/", "@fixtures/"))),
                }
            }
            if language == "sql" {
                examples += 1;
                sandbox.query(block, "csv");
            }
        }
    }
    assert!(examples > 15, "only {examples} examples were found");
}
