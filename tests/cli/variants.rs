//! Every format gives the same rows however its file was saved, and however the capture was packed.

use serde_json::Value;
use vaisql::{IngestOptions, Store};

use crate::samples::{self, Files, files_in};
use crate::sandbox::Sandbox;
use crate::synthetic::{gzip, zip};

const FOLDER: &str = "été 1";

/// It gives the file's new bytes, or nothing if it does not apply to the file.
type Variant = (&'static str, fn(&str, &str) -> Option<Vec<u8>>);

const VARIANTS: [Variant; 15] = [
    ("byte-order mark", |_, text| Some(format!("\u{feff}{text}").into())),
    ("PowerShell", |_, text| {
        Some(format!("\u{feff}{}", text.replace('\n', "\r\n")).encode_utf16().flat_map(u16::to_le_bytes).collect())
    }),
    ("big-endian", |_, text| Some(format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_be_bytes).collect())),
    ("CRLF", |_, text| Some(text.replace('\n', "\r\n").into())),
    ("Excel's CSV for Macintosh", |name, text| name.ends_with(".csv").then(|| text.replace('\n', "\r").into())),
    ("gzipped", |_, text| Some(gzip(text))),
    ("re-indented", |_, text| Some(format!("{:#}", json(text)?).into())),
    ("on one line", |_, text| Some(json(text)?.to_string().into())),
    ("keys reversed", |_, text| Some(reversed(&json(text)?).into())),
    ("XML on one line", |_, text| {
        text.starts_with('<').then(|| text.lines().map(str::trim).collect::<String>().into())
    }),
    ("blank rows", |name, text| name.ends_with(".csv").then(|| format!("\n{}", text.replace('\n', "\n\n")).into())),
    ("title line", |name, text| {
        name.ends_with(".csv").then(|| format!("Exported on Monday; by me, mostly\n{text}").into())
    }),
    ("columns reversed", |name, text| with_columns(name, text, |cells| cells.reverse())),
    ("an extra column", |name, text| with_columns(name, text, |cells| cells.insert(0, "mine"))),
    ("spreadsheet", |name, text| {
        let saved = text.replace(',', ";").replacen("id;name;op_type", "My layers;;\n;;\nID;Name;Op_Type", 1);
        (name == "layer_names.csv").then(|| saved.into())
    }),
];

/// Changes each row, filled out to the table's width as a spreadsheet does.
fn with_columns(name: &str, text: &str, change: fn(&mut Vec<&str>)) -> Option<Vec<u8>> {
    let separator = [";", "\t", ","].into_iter().find(|separator| text.contains(separator))?;
    let width = text.lines().map(|line| line.split(separator).count()).max()?;
    let row = |line: &str| {
        let mut cells = Vec::from_iter(line.split(separator));
        cells.resize(width, "");
        if !line.is_empty() {
            change(&mut cells);
        }
        cells.join(separator) + "\n"
    };
    let tables = ["report.csv", "gops.csv", "partition_trace.csv", "layer_names.csv"];
    let is_a_table = tables.iter().any(|table| name.ends_with(table)) || text.starts_with("Hierarchy Level");
    is_a_table.then(|| text.lines().map(row).collect::<String>().into())
}

fn json(text: &str) -> Option<Value> {
    serde_json::from_str(text).ok().filter(|value: &Value| value.is_object() || value.is_array())
}

fn reversed(value: &Value) -> String {
    let list = |items: Vec<String>| items.join(", ");
    match value {
        Value::Object(fields) => {
            let field = |(key, value): (&String, _)| format!("{}: {}", Value::from(key.as_str()), reversed(value));
            format!("{{{}}}", list(fields.iter().rev().map(field).collect()))
        }
        Value::Array(items) => format!("[{}]", list(items.iter().map(reversed).collect())),
        other => other.to_string(),
    }
}

/// The tables' files, but for those that tell of the input's size, its hash and the time of ingest.
fn tables(sandbox: &Sandbox, path: &str) -> Files {
    let store = sandbox.path(&format!("{path}-store"));
    Store::open(&store).unwrap().ingest(sandbox.path(path), &IngestOptions::default().run_name("r")).unwrap();
    let mut files = files_in(&store);
    files.retain(|path, _| {
        !["runs/", "source_files/", "stored_files/", "."].iter().any(|start| path.starts_with(start))
    });
    files
}

#[test]
#[expect(clippy::print_stderr, reason = "--nocapture shows the count")]
fn each_sample_gives_the_same_rows_in_each_variant() {
    let (sandbox, mut differences, mut tried) = (Sandbox::new(), Vec::new(), 0);
    for (sample, files) in samples::all() {
        let write = |path: &str, files: &Files| {
            files.iter().for_each(|(name, bytes)| sandbox.write(&format!("{path}/{FOLDER}/{name}"), bytes))
        };
        write(&sample, &files);
        let clean = tables(&sandbox, &sample);
        let mut compare = |path: String| {
            let found = tables(&sandbox, &path);
            differences.extend(
                clean.keys().filter(|table| found[*table] != clean[*table]).map(|table| format!("{path}: {table}")),
            );
            tried += 1;
        };
        for (variant, change) in VARIANTS {
            let changed = |(name, bytes): (&String, &Vec<u8>)| {
                let text =
                    std::str::from_utf8(bytes).ok().filter(|_| !name.ends_with(".pop") && !name.ends_with(".onnx"));
                (name.clone(), text.and_then(|text| change(name, text)).unwrap_or_else(|| bytes.clone()))
            };
            let changed: Files = files.iter().map(changed).collect();
            if changed != files {
                write(&format!("{sample}, {variant}"), &changed);
                compare(format!("{sample}, {variant}"));
            }
        }
        for (system, separator) in [("Windows", '\\'), ("macOS", '/')] {
            let own = files.iter().map(|(name, bytes)| (format!("{FOLDER}{separator}{name}"), bytes.as_slice()));
            let forks = files
                .keys()
                .filter(|_| system == "macOS")
                .map(|name| (format!("__MACOSX/{FOLDER}/._{name}"), &b"\0\x05\x16\x07"[..]));
            let entries: Vec<_> = own.chain(forks).collect();
            sandbox.write(
                &format!("{sample}, {system}.zip"),
                zip(&Vec::from_iter(entries.iter().map(|(name, bytes)| (name.as_str(), bytes)))),
            );
            compare(format!("{sample}, {system}.zip"));
        }
    }
    eprintln!("{tried} variants");
    assert!(differences.is_empty() && tried > 150, "of {tried} variants: {differences:#?}");
}
