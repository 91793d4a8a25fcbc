//! A run's name. It is also a file name, so it must be a safe one on every system.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::error::{Error, Result};

/// Bytes. File systems allow 255, and Windows little more for a whole path.
const LENGTH_LIMIT: usize = 120;

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub(crate) struct RunId(String);

impl RunId {
    /// A name that the user chose. It is refused rather than changed.
    pub(crate) fn new(name: &str) -> Result<Self> {
        match objection(name) {
            None => Ok(Self(name.to_owned())),
            Some(objection) => Err(Error::new(format!("`{name}` cannot be a run's name"))
                .found(objection)
                .help(format!("try {}", Self::derived_from(name)))),
        }
    }

    /// The nearest valid name to a file's or folder's.
    pub(crate) fn derived_from(text: &str) -> Self {
        let words: Vec<&str> = text.split(|c| c == ' ' || !is_allowed(c)).filter(|word| !word.is_empty()).collect();
        let name = words.join("-");
        let name = name.trim_start_matches(|c: char| !c.is_alphanumeric());
        // Leaves room for a prefix and a numeric suffix.
        let name = name[..name.floor_char_boundary(LENGTH_LIMIT - 16)].trim_end_matches('.');
        Self(match objection(name) {
            None => name.to_owned(),
            Some(_) if name.is_empty() => "run".to_owned(),
            Some(_) => format!("run-{name}"),
        })
    }

    /// This name, or the first of `name-2`, `name-3` and so on that is free.
    pub(crate) fn first_free<'a>(&self, taken: impl IntoIterator<Item = &'a Self>) -> Self {
        let taken: foldhash::HashSet<String> = taken.into_iter().map(|run| run.0.to_lowercase()).collect();
        let (mut name, mut suffix) = (self.0.clone(), 1);
        while taken.contains(&name.to_lowercase()) {
            suffix += 1;
            name = format!("{self}-{suffix}");
        }
        Self(name)
    }

    /// Names that differ only in case are one file on Windows and macOS.
    pub(crate) fn collides_with(&self, other: &Self) -> bool {
        let is_ascii = self.0.is_ascii() && other.0.is_ascii();
        if is_ascii { self.0.eq_ignore_ascii_case(&other.0) } else { self.0.to_lowercase() == other.0.to_lowercase() }
    }

    pub(crate) fn as_str(&self) -> &str {
        &self.0
    }
}

fn is_allowed(c: char) -> bool {
    c.is_alphanumeric() || matches!(c, '-' | '_' | '.' | '+' | '@' | ' ')
}

fn is_a_device(name: &str) -> bool {
    let Some((start, rest)) = name.split_at_checked(3) else { return false };
    let is_among = |names: &[&str]| names.iter().any(|device| start.eq_ignore_ascii_case(device));
    let number = || rest.split('.').next().unwrap_or_default().trim_end().chars();
    (is_among(&["con", "prn", "aux", "nul"]) && number().count() == 0)
        || (is_among(&["com", "lpt"]) && number().count() == 1 && number().all(char::is_numeric))
}

fn objection(name: &str) -> Option<String> {
    Some(if let Some(other) = name.chars().find(|c| !is_allowed(*c)) {
        format!("it holds {other:?}; a name takes letters, digits, spaces and - _ . + @")
    } else if !name.starts_with(char::is_alphanumeric) {
        // Spark and others pass over files that start with a dot or an underscore.
        "it does not start with a letter or a digit".to_owned()
    } else if name.ends_with(['.', ' ']) {
        "it ends with a dot or a space".to_owned()
    } else if name.len() > LENGTH_LIMIT {
        format!("it is longer than {LENGTH_LIMIT} bytes")
    } else if matches!(name, "latest" | "previous") {
        "it is a run selector".to_owned()
    } else if is_a_device(name) {
        "Windows reserves it".to_owned()
    } else {
        return None;
    })
}

impl TryFrom<String> for RunId {
    type Error = Error;

    fn try_from(name: String) -> Result<Self> {
        Self::new(&name)
    }
}

impl fmt::Display for RunId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

#[cfg(test)]
mod tests {
    use super::RunId;

    #[test]
    fn unsafe_names_are_refused_and_their_derived_names_are_safe() {
        let long = "é".repeat(200);
        for name in ["", "../x", "a/b", "a\\b", ".x", "_x", "x.", "NUL", "com1.txt", "latest", "a=b", "a\n", &long] {
            assert!(RunId::new(name).is_err(), "{name:?}");
            assert!(RunId::new(RunId::derived_from(name).as_str()).is_ok(), "{name:?}");
        }
        assert_eq!(RunId::derived_from("my café (2)").as_str(), "my-café-2");
    }

    #[test]
    fn a_taken_name_gets_a_suffix_whatever_its_case() {
        let taken = ["Net", "net-2"].map(RunId::derived_from);
        assert_eq!(RunId::derived_from("net").first_free(&taken).as_str(), "net-3");
    }
}
