//! The small captures in `fixtures/samples`, which hold every format between them.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use crate::sandbox::{Sandbox, project};

/// Contents by path, with forward slashes.
pub(crate) type Files = BTreeMap<String, Vec<u8>>;

pub(crate) fn files_in(folder: &Path) -> Files {
    let mut files = Files::new();
    for entry in fs::read_dir(folder).into_iter().flatten().map(Result::unwrap) {
        let name = entry.file_name().into_string().unwrap();
        if entry.path().is_dir() {
            files.extend(files_in(&entry.path()).into_iter().map(|(path, bytes)| (format!("{name}/{path}"), bytes)));
        } else {
            files.insert(name, fs::read(entry.path()).unwrap());
        }
    }
    files
}

/// Each capture's name and files.
pub(crate) fn all() -> BTreeMap<String, Files> {
    let folders = fs::read_dir(project("fixtures/samples")).unwrap().map(Result::unwrap);
    folders.map(|folder| (folder.file_name().into_string().unwrap(), files_in(&folder.path()))).collect()
}

/// A sample's file, as text.
pub(crate) fn text(path: &str) -> String {
    fs::read_to_string(project("fixtures/samples").join(path)).unwrap()
}

/// A sandbox in which each of these samples is a run.
pub(crate) fn ingested(names: &[&str]) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.ok(&names.iter().fold("ingest".to_owned(), |line, name| line + " @fixtures/samples/" + name));
    sandbox
}

#[test]
fn the_samples_are_sound_and_hold_every_format_that_is_read() {
    let sandbox = Sandbox::new();
    let store = vaisql::Store::open(sandbox.path("vaisql-data")).unwrap();
    for name in all().keys() {
        store.ingest(project("fixtures/samples").join(name), &vaisql::IngestOptions::default().strict(true)).unwrap();
    }
    let readers = files_in(&project("src/readers")).into_iter().filter(|(path, _)| !path.starts_with("made_up/"));
    let registry = String::from_utf8(readers.flat_map(|(_, text)| text).collect()).unwrap();
    let names = regex::Regex::new(r#""(\w+)" \d+ (?:Measurement|Compiler|Companion|Model),"#).unwrap();
    let mut formats: Vec<&str> = names.captures_iter(&registry).map(|found| found.get(1).unwrap().as_str()).collect();
    formats.sort_unstable();
    sandbox.check("SELECT DISTINCT format FROM source_files WHERE status = 'taken' ORDER BY 1", &formats.join(" | "));
}
