//! `vaisql demo`: two builds of a made-up network, from captures that are inside the program.

use std::fs;

use include_dir::{Dir, include_dir};

use super::{Context, Status, console, ingest};
use crate::api::IngestOptions;
use crate::error::{FileContext, Result};

static CAPTURES: Dir = include_dir!("$CARGO_MANIFEST_DIR/fixtures/demo");

const NEXT_STEPS: [(&str, &str); 4] = [
    ("report boundness --run demo-baseline", "what each layer waits for"),
    ("compare demo-baseline demo-candidate", "what the second build made slower"),
    ("report findings", "what to do about it"),
    ("serve", "all of it in a browser"),
];

pub(super) fn run(context: &Context) -> Result<Status> {
    let scratch = tempfile::tempdir().or_cannot("write in", &std::env::temp_dir())?;
    for build in ["baseline", "candidate"] {
        let folder = scratch.path().join(build);
        fs::create_dir(&folder).or_cannot("make", &folder)?;
        for file in CAPTURES.get_dir(build).into_iter().flat_map(Dir::files) {
            let name = file.path().file_name().unwrap_or_default().to_string_lossy();
            // A pass is named after its archive, and must not be taken for one of the user's.
            let path =
                folder.join(if name.ends_with(".zip") { format!("demo-{build}-{name}") } else { name.into_owned() });
            fs::write(&path, file.contents()).or_cannot("write", &path)?;
        }
        let options = IngestOptions::default()
            .run_name(format!("demo-{build}"))
            .model("demo")
            .tag("synthetic", "yes")
            .merge(true);
        if let (_, Status::Failed) = ingest::show_failures(context.store.ingest_all(&[folder], &options)?) {
            return Ok(Status::Failed);
        }
    }
    let store = context.store_argument();
    let steps = NEXT_STEPS.map(|(command, purpose)| {
        format!("  vaisql {:width$}  # {purpose}\n", command.to_owned() + &store, width = 36 + store.len())
    });
    let loaded = "Loaded demo-baseline and demo-candidate: two builds of a made-up network, with four passes each.\nThey are synthetic; no number in them was measured. Try:\n";
    console::unless_closed(context.console.print(&(loaded.to_owned() + &steps.concat()))).map(|()| Status::Done)
}
