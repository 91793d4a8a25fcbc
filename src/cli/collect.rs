//! `vaisql collect`.

use std::path::PathBuf;

use super::{Context, Status, console};
use crate::api;
use crate::error::Result;
use crate::render::{printable, wrap};
use crate::wording::{count, some_of};

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// The directory in which the program ran
    #[arg(default_value = ".", value_name = "DIR")]
    folder: PathBuf,
    /// Take every file, not only those of the newest execution
    #[arg(long)]
    all_files: bool,
    /// Replace a vai_profile.zip that vaisql did not write
    #[arg(long)]
    force: bool,
}

pub(super) fn run(context: &Context, arguments: &Arguments) -> Result<Status> {
    let collected = api::collect(&arguments.folder, arguments.all_files, arguments.force)?;
    for note in &collected.notes {
        let about = note.file.as_ref().map(|file| format!("{file}: ")).unwrap_or_default();
        console::tell(
            &(wrap(
                "note: ",
                &printable(&format!("{about}{}; {}", note.message, note.remedy)),
                console::error_target().width,
            ) + "\n"),
        );
    }
    if let Some(earlier) = &collected.earlier {
        console::tell(&format!("The pass before is kept as {}\n", printable(&earlier.display().to_string())));
    }
    let (archive, files) = (collected.archive.display(), &collected.files);
    let text = format!("Wrote {archive} with {}: {}", count(files.len(), "file"), some_of(files));
    context.console.print(&format!("{}\n", printable(&text))).map(|()| Status::Done)
}
