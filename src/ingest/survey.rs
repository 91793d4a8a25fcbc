//! Recognises each file by its content, since people rename files. The usual name counts only when
//! the content says nothing, so that an empty or mangled file is reported and not overlooked.

use std::path::Path;
use std::sync::Arc;

use glob::Pattern;
use rayon::prelude::*;

use crate::capture::{Capture, CaptureFile, Kind};
use crate::parse::{HEAD_BYTES, Head};
use crate::readers::{Defect, Format, Origin, READERS, Reader, Source};

/// The readers, in order of rank. Equals go by the name of their first format.
#[derive(Debug, Clone)]
pub(crate) struct Readers(pub(super) Vec<&'static dyn Reader>);

impl Readers {
    pub(crate) fn new(mut readers: Vec<&'static dyn Reader>) -> Self {
        readers.sort_by_key(|reader| (reader.rank(), reader.formats()[0].name));
        Self(readers)
    }

    pub(super) fn formats(&self) -> impl Iterator<Item = Format> {
        self.0.iter().flat_map(|reader| reader.formats()).copied()
    }
}

impl Default for Readers {
    fn default() -> Self {
        Self::new(READERS.to_vec())
    }
}

pub(super) fn pattern(text: &'static str) -> Pattern {
    Pattern::new(text).expect("a reader's patterns are valid")
}

pub(super) fn survey(capture: &Capture, origin: Origin, readers: &Readers) -> Vec<Source> {
    let given: Arc<Path> = capture.path.as_path().into();
    let formats = Vec::from_iter(readers.formats().map(|format| (format, pattern(format.usual_name))));
    let examine = |file: &CaptureFile| {
        let (bytes, unreadable) = match file.head(HEAD_BYTES) {
            Ok(bytes) => (bytes, None),
            Err(cause) => (Vec::new(), Some(Defect::Unreadable(cause.into()))),
        };
        let (head, name) = (Head::new(&bytes), file.name().to_lowercase());
        let by_content = formats.iter().find(|(format, _)| (format.recognise)(&head));
        let recognised = by_content.or_else(|| formats.iter().find(|(_, usual_name)| usual_name.matches(&name)));
        let format = recognised.map(|(format, _)| *format).filter(|_| head.packing().is_none());
        let is_named_zip = name.ends_with(".zip") && format.is_none();
        let may_be_empty = format.is_some_and(|format| format.may_be_empty);
        let defect = unreadable
            .or(head.packing().map(Defect::Packed))
            .or((head.is_blank() && !may_be_empty && (bytes.len() as u64) < HEAD_BYTES).then_some(Defect::Empty))
            .or(head.is_lfs_pointer().then_some(Defect::LfsPointer))
            .or((is_named_zip && !head.is_zip()).then_some(Defect::NotAZip));
        Source {
            file: file.clone(),
            path: file.path.clone(),
            given: Arc::clone(&given),
            given_kind: capture.kind,
            origin,
            format,
            defect,
            // Workbooks, wheels and weights are zips too, so here the name counts.
            is_archive: is_named_zip && capture.kind != Kind::File,
            is_skipped: false,
        }
    };
    capture.files.par_iter().map(examine).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn format_of(name: &str, text: &str) -> Option<&'static str> {
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join(name), text).unwrap();
        let capture = Capture::open(folder.path(), &Arc::default()).unwrap();
        survey(&capture, Origin::Capture, &Readers::default())[0].format.map(|format| format.name)
    }

    #[test]
    fn content_decides_and_a_script_that_mentions_a_key_is_no_capture() {
        let recognise = |text: &str| format_of("file", text);
        assert_eq!(recognise(r#"{"header": {}, "record_timer_ts" : []}"#), Some("record_timer_ts"));
        assert_eq!(recognise(r#"data = {"record_timer_ts": []}"#), None);
        assert_eq!(recognise(r#"{"files": ["record_timer_ts"]}"#), None);
        assert_eq!(recognise(r#"[{"cat": "Session", "dur": 1, "ts": 0}]"#), Some("onnxruntime_profile"));
        assert_eq!(recognise(r#"[{"cat": "cpu_op", "dur": 1, "ts": 0}]"#), None);
    }

    #[test]
    fn usual_names_match_loosely() {
        assert_eq!(format_of("Record_Timer_TS_12.json", ""), Some("record_timer_ts"));
        assert_eq!(format_of("onnxruntime_run_profile_2026.json", ""), Some("onnxruntime_profile"));
        assert_eq!(format_of("record_timer_ts.py", ""), None);
    }
}
