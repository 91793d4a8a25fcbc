//! The files of a run, each with its format and what its first bytes say.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::format::{Format, Role};
use crate::capture::{CaptureFile, Kind};
use crate::note::{COPY_AGAIN, Note};
use crate::parse::{Damage, HEAD_BYTES};

#[derive(Clone)]
pub(crate) struct Source {
    pub(crate) file: CaptureFile,
    /// The path as the tables and notes give it.
    pub(crate) path: String,
    /// The zip, folder or file that the user named.
    pub(crate) given: Arc<Path>,
    pub(crate) given_kind: Kind,
    pub(crate) origin: Origin,
    pub(crate) format: Option<Format>,
    /// A fault that shows before any parsing.
    pub(crate) defect: Option<Defect>,
    pub(crate) is_archive: bool,
    /// It belongs to another execution of the program.
    pub(crate) is_skipped: bool,
}

/// In order of precedence, where two files say the same kind of thing.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Origin {
    Names,
    Onnx,
    Capture,
    Design,
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Defect {
    Empty,
    LfsPointer,
    NotAZip,
    /// By another tool than zip or gzip.
    Packed(&'static str),
    Unreadable(Damage),
}

impl Source {
    pub(crate) fn role(&self) -> Option<Role> {
        self.format.map(|format| format.role)
    }

    pub(crate) fn is_taken(&self) -> bool {
        self.role().is_some_and(|role| role != Role::Declined) && !self.is_skipped
    }

    /// The first bytes. The file's reader will report a failure.
    pub(crate) fn head(&self) -> Vec<u8> {
        self.file.head(HEAD_BYTES).unwrap_or_default()
    }

    pub(crate) fn text(&self) -> Result<String, Damage> {
        match &self.defect {
            Some(defect) => Err(defect.damage()),
            None => {
                let text = self.file.text()?;
                self.format.map_or(Ok(()), |format| format.check_size(&text)).map(|()| text)
            }
        }
    }

    pub(crate) fn damage_note(&self, damage: &Damage) -> Note {
        if self.role() == Some(Role::Model) {
            let remedy = self.defect.as_ref().filter(|it| **it != Defect::Empty).and_then(Defect::remedy);
            let remedy =
                remedy.unwrap_or("times are not affected; for MACs and blocks, copy or export the model again");
            return Note::warning("model_unreadable", format!("it {damage}"), remedy).about(&self.path);
        }
        if damage.is_over_limit {
            return damage.over_limit_note().about(&self.path);
        }
        let is_typed_by_hand = self.format.is_some_and(|format| format.is_typed_by_hand);
        let usual = if is_typed_by_hand { "correct the file" } else { COPY_AGAIN };
        let remedy = self.defect.as_ref().and_then(Defect::remedy).unwrap_or(usual);
        Note::error("file_damaged", format!("it {damage}"), remedy).about(&self.path)
    }

    pub(crate) fn archive_path(&self) -> Option<PathBuf> {
        self.file.disk_path().filter(|_| self.is_archive).map(Path::to_owned)
    }

    /// Starts the path with what the user gave, for a run of several captures.
    pub(crate) fn qualify_path(&mut self) {
        let given = self.given.display().to_string().replace('\\', "/");
        self.path = if self.given_kind == Kind::File {
            given
        } else {
            format!("{}/{}", given.trim_end_matches('/'), self.path)
        };
    }

    /// How far another file is from this one. The nearest companion is the likeliest to belong.
    pub(crate) fn distance_to(&self, other: &Self) -> (Origin, bool, bool) {
        (other.origin, other.given != self.given, other.folder_on_disk() != self.folder_on_disk())
    }

    pub(crate) fn folder_on_disk(&self) -> Option<PathBuf> {
        if self.given_kind == Kind::File {
            self.given.parent().map(Path::to_owned)
        } else {
            Some(self.given.join(self.file.folder()))
        }
    }
}

impl Origin {
    pub(crate) fn as_str(self) -> &'static str {
        match self {
            Self::Names => "names",
            Self::Onnx => "onnx",
            Self::Capture => "capture",
            Self::Design => "design",
        }
    }
}

impl Defect {
    pub(crate) fn damage(&self) -> Damage {
        match self {
            Self::Empty => Damage::new("is empty"),
            Self::LfsPointer => Damage::new("is a Git LFS pointer, not the file itself"),
            Self::NotAZip => Damage::new("is not a zip archive, despite its name"),
            Self::Packed(kind) => Damage::new(format!("is packed with {kind}, and only zip and gzip are read")),
            Self::Unreadable(damage) => damage.clone(),
        }
    }

    pub(crate) fn remedy(&self) -> Option<&'static str> {
        match self {
            Self::Empty => Some(
                "profilers write their files when the session ends, so let the program exit normally, and capture again",
            ),
            Self::LfsPointer => Some("fetch the real file with `git lfs pull`"),
            Self::Packed(_) => Some("unpack it, and give the folder"),
            Self::NotAZip | Self::Unreadable(_) => None,
        }
    }
}
