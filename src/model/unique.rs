//! Names that must tell things apart: of a timeline's layers, a graph's nodes and a table's columns.

use std::collections::{HashMap, HashSet};

/// Hands out each name once. The second `conv` becomes `conv#2`.
#[derive(Default)]
pub(crate) struct UniqueNames {
    reserved: HashSet<String>,
    /// Each name that has been handed out, with the last suffix tried for it.
    given: HashMap<String, usize>,
}

impl UniqueNames {
    /// No suffix will make one of these, so a layer that is really called `conv#2` keeps its name.
    pub(crate) fn reserving(names: impl Iterator<Item = String>) -> Self {
        Self { reserved: names.collect(), given: HashMap::new() }
    }

    pub(crate) fn take(&mut self, wanted: &str) -> String {
        let mut name = wanted.to_owned();
        if let Some(mut suffix) = self.given.get(wanted).copied() {
            while self.given.contains_key(&name) || self.reserved.contains(&name) {
                suffix += 1;
                name = format!("{wanted}#{suffix}");
            }
            self.given.insert(wanted.to_owned(), suffix);
        }
        self.given.insert(name.clone(), 1);
        name
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_repeated_name_never_takes_another_s_place() {
        let wanted = ["conv", "conv", "conv#2", "conv"];
        let mut names = UniqueNames::reserving(wanted.into_iter().map(str::to_owned));
        assert_eq!(wanted.map(|name| names.take(name)), ["conv", "conv#3", "conv#2", "conv#4"]);
        let mut names = UniqueNames::default();
        assert_eq!(wanted.map(|name| names.take(name)), ["conv", "conv#2", "conv#2#2", "conv#3"]);
    }
}
