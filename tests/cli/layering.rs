//! No module imports from one above it, or from an equal that imports it back.

use std::collections::BTreeSet;

use regex::Regex;

use crate::samples::files_in;
use crate::sandbox::project;

/// The first name of each path that starts with `crate::`, also within braces.
fn modules_used(text: &str) -> BTreeSet<String> {
    let token = Regex::new(r"\w+|[{},]").unwrap();
    let mut names = BTreeSet::new();
    for rest in text.split("crate::").skip(1) {
        let (mut depth, mut is_first) = (0, true);
        for token in token.find_iter(rest).map(|token| token.as_str()) {
            match token {
                "{" => depth += 1,
                "}" => depth -= 1,
                "," => is_first = depth == 1,
                name => names.extend(std::mem::take(&mut is_first).then(|| name.to_owned())),
            }
            if depth == 0 {
                break;
            }
        }
    }
    names
}

#[test]
fn every_module_in_a_group_of_imports_is_seen() {
    let text = "use crate::{a::{x, y}, b, c::z}; fn f() { crate::d::g(e, f) }";
    assert_eq!(Vec::from_iter(modules_used(text)), ["a", "b", "c", "d"]);
}

#[test]
fn imports_point_down_the_list_in_lib_rs() {
    let sources = files_in(&project("src"));
    let list = String::from_utf8_lossy(&sources["lib.rs"]);
    // Modules on neighbouring lines are equals.
    let names = |group: &str| {
        Vec::from_iter(
            group.lines().filter_map(|line| Some(line.strip_prefix("mod ")?.trim_end_matches(';').to_owned())),
        )
    };
    let levels: Vec<Vec<String>> = list.split("\n\n").map(names).collect();
    let level = |name: &str| {
        levels.iter().position(|level| level.iter().any(|own| own == name)).unwrap_or_else(|| panic!("{name}"))
    };
    let mut imports = BTreeSet::new();
    for (path, text) in sources.iter().filter(|(path, _)| !["lib.rs", "main.rs"].contains(&path.as_str())) {
        let own = path.split(['/', '.']).next().unwrap();
        for used in modules_used(&String::from_utf8_lossy(text)).into_iter().filter(|used| used != own) {
            assert!(level(&used) >= level(own), "{path} uses {used}");
            assert!(!imports.contains(&(used.clone(), own.to_owned())), "{path} uses {used}, which uses {own}");
            imports.insert((own.to_owned(), used));
        }
    }
    assert!(imports.len() > 30);
}
