//! The files of a run, each with its format and what its first bytes say.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;

use crate::capture::{Capture, CaptureFile, Kind};
use crate::formats::{Damage, Format, HEAD_BYTES, Head, Role, ort};
use crate::note::{COPY_AGAIN, Note};

#[derive(Clone)]
pub(super) struct Source {
    pub(super) file: CaptureFile,
    /// The path as the tables and notes give it.
    pub(super) path: String,
    /// The zip, folder or file that the user named.
    pub(super) given: Arc<Path>,
    pub(super) given_kind: Kind,
    pub(super) origin: Origin,
    pub(super) format: Option<Format>,
    /// A fault that shows before any parsing.
    pub(super) defect: Option<Defect>,
    pub(super) is_archive: bool,
    /// It belongs to another execution of the program.
    pub(super) is_skipped: bool,
    /// For an ONNX Runtime profile: the process that wrote it, and whether it spans a session.
    pub(super) process_id: Option<i64>,
    pub(super) covers_a_session: bool,
    /// The profile lies among the other lines of a browser's console.
    pub(super) is_in_a_log: bool,
}

/// In order of precedence, where two files say the same kind of thing.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Origin {
    Names,
    Capture,
    Design,
}

#[derive(Debug, Clone, PartialEq)]
pub(super) enum Defect {
    Empty,
    LfsPointer,
    NotAZip,
    /// By another tool than zip or gzip.
    Packed(&'static str),
    Unreadable(Damage),
}

pub(super) fn survey(capture: &Capture, origin: Origin) -> Vec<Source> {
    let given: Arc<Path> = capture.path.as_path().into();
    let examine = |file: &CaptureFile| {
        let (bytes, unreadable) = match file.head(HEAD_BYTES) {
            Ok(bytes) => (bytes, None),
            Err(cause) => (Vec::new(), Some(Defect::Unreadable(cause.into()))),
        };
        let logged = ort::profiles_in(&bytes).into_iter().next().filter(|_| Head::new(&bytes).packing().is_none());
        let head = Head::new(logged.as_deref().unwrap_or(&bytes));
        let packing = head.packing();
        let format = Format::by_content(&head).or_else(|| Format::by_name(file.name())).filter(|_| packing.is_none());
        let is_named_zip = file.name().to_lowercase().ends_with(".zip");
        // A stream that captured nothing is an empty file.
        let may_be_empty = format == Some(Format::Trace);
        let defect = unreadable
            .or(packing.map(Defect::Packed))
            .or((head.is_blank() && !may_be_empty && (bytes.len() as u64) < HEAD_BYTES).then_some(Defect::Empty))
            .or(head.is_lfs_pointer().then_some(Defect::LfsPointer))
            .or((is_named_zip && format.is_none() && !head.is_zip()).then_some(Defect::NotAZip));
        let is_profile = format == Some(Format::OrtProfile);
        Source {
            file: file.clone(),
            path: file.path.clone(),
            given: Arc::clone(&given),
            given_kind: capture.kind,
            origin,
            format,
            defect,
            // Workbooks, wheels and weights are zips too, so here the name counts.
            is_archive: is_named_zip && format.is_none() && capture.kind != Kind::File,
            is_skipped: false,
            is_in_a_log: logged.is_some(),
            process_id: is_profile.then(|| ort::process_id(&head)).flatten(),
            covers_a_session: is_profile && ort::covers_a_session(&head),
        }
    };
    capture.files.par_iter().map(examine).collect()
}

impl Source {
    pub(super) fn role(&self) -> Option<Role> {
        self.format.map(Format::role)
    }

    pub(super) fn is_taken(&self) -> bool {
        self.role().is_some_and(|role| role != Role::Declined) && !self.is_skipped
    }

    /// The first bytes. The file's reader will report a failure.
    pub(super) fn head(&self) -> Vec<u8> {
        let bytes = self.file.head(HEAD_BYTES).unwrap_or_default();
        ort::profiles_in(&bytes).into_iter().next().unwrap_or(bytes)
    }

    pub(super) fn text(&self) -> Result<String, Damage> {
        match &self.defect {
            Some(defect) => Err(defect.damage()),
            None => {
                let text = self.file.text()?;
                self.format.map_or(Ok(()), |format| format.check_size(&text)).map(|()| text)
            }
        }
    }

    pub(super) fn damage_note(&self, damage: &Damage) -> Note {
        if damage.is_over_limit {
            return damage.over_limit_note().about(&self.path);
        }
        let is_typed_by_hand = matches!(self.format, Some(Format::LayerNames | Format::VitisConfig));
        let usual = if is_typed_by_hand { "correct the file" } else { COPY_AGAIN };
        let remedy = self.defect.as_ref().and_then(Defect::remedy).unwrap_or(usual);
        Note::error("file_damaged", format!("it {damage}"), remedy).about(&self.path)
    }

    pub(super) fn archive_path(&self) -> Option<PathBuf> {
        self.file.disk_path().filter(|_| self.is_archive).map(Path::to_owned)
    }

    /// Starts the path with what the user gave, for a run of several captures.
    pub(super) fn qualify_path(&mut self) {
        let given = self.given.display().to_string().replace('\\', "/");
        self.path = if self.given_kind == Kind::File {
            given
        } else {
            format!("{}/{}", given.trim_end_matches('/'), self.path)
        };
    }

    /// How far another file is from this one. The nearest companion is the likeliest to belong.
    pub(super) fn distance_to(&self, other: &Self) -> (Origin, bool, bool) {
        (other.origin, other.given != self.given, other.folder_on_disk() != self.folder_on_disk())
    }

    pub(super) fn folder_on_disk(&self) -> Option<PathBuf> {
        if self.given_kind == Kind::File {
            self.given.parent().map(Path::to_owned)
        } else {
            Some(self.given.join(self.file.folder()))
        }
    }
}

impl Origin {
    pub(super) fn as_str(self) -> &'static str {
        match self {
            Self::Names => "names",
            Self::Capture => "capture",
            Self::Design => "design",
        }
    }
}

impl Defect {
    pub(super) fn damage(&self) -> Damage {
        match self {
            Self::Empty => Damage::new("is empty"),
            Self::LfsPointer => Damage::new("is a Git LFS pointer, not the file itself"),
            Self::NotAZip => Damage::new("is not a zip archive, despite its name"),
            Self::Packed(kind) => Damage::new(format!("is packed with {kind}, and only zip and gzip are read")),
            Self::Unreadable(damage) => damage.clone(),
        }
    }

    pub(super) fn remedy(&self) -> Option<&'static str> {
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
