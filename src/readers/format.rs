//! What a reader states about each of its file formats.

use crate::parse::{Damage, Head};

#[derive(Debug, Clone, Copy)]
pub(crate) struct Format {
    /// The value of `source_files.format`.
    pub(crate) name: &'static str,
    /// Raise it when the same file would give other rows, so that stored runs are read again.
    pub(crate) version: i64,
    pub(crate) role: Role,
    pub(crate) recognise: fn(&Head) -> bool,
    /// A pattern in which `*` stands for any text. Empty when the name is too common to go by.
    pub(crate) usual_name: &'static str,
    /// False for a measurement of other things than layers and inferences.
    pub(crate) gives_times: bool,
    pub(crate) may_be_empty: bool,
    pub(crate) is_typed_by_hand: bool,
    /// A companion that describes one process, so that a design folder's is of no use.
    pub(crate) is_of_a_process: bool,
    /// What a file that is parsed whole may hold. Parsed, each value takes some tens of bytes, so a
    /// file's size alone does not bound the memory that it needs.
    pub(crate) most_values: usize,
    /// For a declined format: what it is, and what to give in its place.
    pub(crate) advice: Option<[&'static str; 2]>,
    /// That advice is given only if the capture holds no measurement.
    pub(crate) is_last_resort: bool,
}

/// What a format contributes to a run.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Role {
    /// Written while the model runs. Never taken from a design folder.
    Measurement,
    /// Written when the model is compiled. Enough for a run, though one with no times.
    Compiler,
    /// The model itself. Enough for a run. Most of its bytes are passed over, and it is never copied.
    Model,
    /// Of use only beside a measurement.
    Companion,
    /// Known, and not read. The user is told what to export instead.
    Declined,
}

/// Declares a constant for each format, and `FORMATS`. A line has the name, the version, the role, the
/// recogniser and the usual name, and then any field in which it differs from `Format::PLAIN`.
macro_rules! formats {
    ($($format:ident $name:literal $version:literal $role:ident, $recognise:expr, $usual_name:literal $(, $field:ident: $value:expr)*;)+) => {
        $(pub(crate) const $format: $crate::readers::Format = $crate::readers::Format {
            name: $name,
            version: $version,
            role: $crate::readers::Role::$role,
            recognise: $recognise,
            usual_name: $usual_name,
            $($field: $value,)*
            ..$crate::readers::Format::PLAIN
        };)+
        const FORMATS: &[$crate::readers::Format] = &[$($format),+];
    };
}
pub(crate) use formats;

impl Format {
    pub(crate) const PLAIN: Self = Self {
        name: "",
        version: 1,
        role: Role::Measurement,
        recognise: |_| false,
        usual_name: "",
        gives_times: true,
        may_be_empty: false,
        is_typed_by_hand: false,
        is_of_a_process: false,
        // A compiler's report on ten thousand nodes has a twentieth of this.
        most_values: 4_000_000,
        advice: None,
        is_last_resort: false,
    };

    pub(crate) fn check_size(self, text: &str) -> Result<(), Damage> {
        // Counting each mark by itself is vectorised, and stepping through the matches of three is not.
        let count = |mark: u8| memchr::memchr_iter(mark, text.as_bytes()).count();
        let exceeds = |marks: &[u8]| marks.iter().copied().map(count).sum::<usize>() > self.most_values;
        if text.len() > self.most_values && [&b",{["[..], b"\n;|", b"\t^<\r"].into_iter().any(exceeds) {
            return Err(Damage::over_limit(self.most_values, "values or lines"));
        }
        Ok(())
    }
}

impl PartialEq for Format {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}
