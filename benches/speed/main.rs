//! Times vaisql against DuckDB and `unzip`, as whole processes: `cargo bench [-- CASE...]`.
//!
//! `docs/speed.md` has the method and the figures.

#![allow(clippy::print_stdout, reason = "the figures are the output")]

mod answers;
#[allow(dead_code, reason = "the tests use the rest")]
#[path = "../../fixtures/generator/mod.rs"]
mod generator;
mod growth;
mod ingests;
mod inputs;
mod measure;
mod reports;
mod sessions;
mod store;
mod tools;

const CASES: [(&str, fn()); 7] = [
    ("profile", ingests::profile),
    ("trace", ingests::trace),
    ("dtrace", ingests::dtrace),
    ("reports", reports::reports),
    ("store", store::store),
    ("growth", growth::growth),
    ("scale", ingests::scale),
];

fn main() {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    if let [flag, name, path] = arguments.as_slice()
        && flag == inputs::MAKE
    {
        return inputs::make(name, path.as_ref());
    }
    // `cargo test --all-targets` runs this too, on a debug build, and without the flag.
    if !arguments.iter().any(|argument| argument == "--bench") {
        return;
    }
    let wanted: Vec<&str> = arguments.iter().map(String::as_str).filter(|argument| *argument != "--bench").collect();
    let names = CASES.map(|(name, _)| name);
    assert!(wanted.iter().all(|name| names.contains(name)), "the cases are {}", names.join(", "));

    std::fs::create_dir_all(tools::folder()).unwrap();
    let version = tools::duckdb("SELECT version() AS version").rows();
    println!("{} threads; DuckDB {}\n", tools::threads(), version[0]["version"].as_str().unwrap());
    measure::print_header();
    for (name, case) in CASES {
        if wanted.is_empty() || wanted.contains(&name) {
            case();
        }
    }
}
