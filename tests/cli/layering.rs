//! The structure that docs/architecture.md describes. A module and those inside it count as one.

use std::collections::{BTreeMap, BTreeSet};

use regex::Regex;

use crate::samples::files_in;
use crate::sandbox::project;

type Path = Vec<String>;

/// Every path in the text that starts with `crate` or `super`, made absolute, with braces spelled out.
fn paths_used(text: &str, own: &[String]) -> BTreeSet<Path> {
    let text = Regex::new(r"//.*").unwrap().replace_all(text.split("#[cfg(test)]\nmod tests {").next().unwrap(), "");
    let (start, token) = (Regex::new(r"\b(crate|super)::").unwrap(), Regex::new(r"\w+|::|\S").unwrap());
    let mut paths = BTreeSet::new();
    for found in start.find_iter(&text).filter(|found| !text[..found.start()].ends_with("::")) {
        let (mut path, mut groups, mut expects_a_name) = (own.to_vec(), Vec::<Path>::new(), true);
        for token in token.find_iter(&text[found.start()..]).map(|token| token.as_str()) {
            match token {
                "crate" if expects_a_name => path.clear(),
                "super" if expects_a_name => drop(path.pop()),
                "::" => {}
                "{" if expects_a_name => groups.push(path.clone()),
                "," if !groups.is_empty() => {
                    paths.insert(std::mem::replace(&mut path, groups[groups.len() - 1].clone()));
                }
                "}" if !groups.is_empty() => drop(groups.pop()),
                name if expects_a_name => path.push(name.to_owned()),
                _ if groups.is_empty() => break,
                _ => {}
            }
            expects_a_name = ["::", "{", ","].contains(&token);
        }
        paths.insert(path);
    }
    paths
}

/// For each module, the modules in the same folder that it uses.
fn imports() -> BTreeMap<Path, BTreeSet<Path>> {
    let module = |file: &str| {
        Some(Vec::from_iter(file.strip_suffix(".rs")?.trim_end_matches("/mod").split('/').map(str::to_owned)))
    };
    let sources = files_in(&project("src"));
    let modules = BTreeMap::from_iter(sources.iter().filter_map(|(file, text)| Some((module(file)?, text))));
    let import = Regex::new(r"use (\w+)::([^;]*);").unwrap();
    let mut imports = BTreeMap::<Path, BTreeSet<Path>>::new();
    for (own, text) in
        modules.iter().filter(|(own, _)| !["lib", "main", "tests"].contains(&own[own.len() - 1].as_str()))
    {
        for used in paths_used(&String::from_utf8_lossy(text), own) {
            let shared = own.iter().zip(&used).take_while(|(a, b)| a == b).count();
            let (Some(from), Some(name)) = (own.get(..=shared), used.get(shared)) else { continue };
            // A name that the folder's own module imports or exports is followed to its home.
            let folder = modules.get(&used[..shared]).map(|text| String::from_utf8_lossy(text)).unwrap_or_default();
            let homes =
                import.captures_iter(&folder).filter(|it| it[2].split([' ', ',', '{', '}', '\n']).any(|it| it == name));
            let names = [name.as_str()].into_iter().chain(homes.map(|it| it.get(1).unwrap().as_str()));
            let to =
                names.map(|name| [&used[..shared], &[name.to_owned()]].concat()).find(|to| modules.contains_key(to));
            imports.entry(from.to_vec()).or_default().extend(to.filter(|to| to != from));
        }
    }
    imports
}

#[test]
fn every_path_in_a_group_of_imports_is_seen() {
    let text = "use crate::{a::{x, y as z}, b}; use super::super::c; // crate::no\n fn f() { crate::d::g(e, f) }";
    let paths = paths_used(text, &["p", "q", "r"].map(str::to_owned));
    assert_eq!(Vec::from_iter(paths.iter().map(|path| path.join("::"))), ["a::x", "a::y", "b", "d::g", "p::c"]);
}

#[test]
fn no_module_uses_one_that_leads_back_to_it() {
    let mut imports = imports();
    assert!(imports.len() > 100);
    // What uses nothing that is left, or is used by nothing that is left, lies on no cycle.
    loop {
        let left = imports.clone();
        imports.retain(|own, used| {
            used.iter().any(|it| left.contains_key(it)) && left.values().any(|it| it.contains(own))
        });
        if imports.len() == left.len() {
            break;
        }
    }
    let line = |(own, used): (&Path, &BTreeSet<Path>)| {
        format!(
            "{} uses {:?}\n",
            own.join("::"),
            Vec::from_iter(used.iter().filter(|it| imports.contains_key(*it)).flat_map(|it| it.last()))
        )
    };
    assert!(imports.is_empty(), "{}", String::from_iter(imports.iter().map(line)));
}

#[test]
fn imports_point_down_the_list_in_lib_rs_and_the_front_ends_use_only_the_api() {
    let list = std::fs::read_to_string(project("src/lib.rs")).unwrap();
    // Modules on neighbouring lines are equals.
    let level = |name: &str| list.split("\n\n").position(|group| group.contains(&format!("mod {name};"))).unwrap();
    for (own, all) in imports().iter().filter(|(own, _)| own.len() == 1) {
        for (own, used) in all.iter().map(|used| (own[0].as_str(), used[0].as_str())) {
            assert!(level(used) >= level(own), "{own} uses {used}");
            let is_behind_the_api = (level("engine")..level("error")).contains(&level(used));
            assert!(!(is_behind_the_api && level(own) < level("api")), "{own} goes round the API to {used}");
        }
    }
}

#[test]
fn neither_the_pipeline_nor_another_reader_names_a_vendor() {
    let sources = files_in(&project("src"));
    let vendors =
        BTreeSet::from_iter(sources.keys().filter_map(|file| Some(file.strip_prefix("readers/")?.split_once('/')?.0)));
    assert!(vendors.len() > 3);
    for (file, text) in sources
        .iter()
        .filter(|(file, _)| ["ingest/", "store/", "engine/", "readers/"].iter().any(|it| file.starts_with(it)))
    {
        let own = Vec::from_iter(file.trim_end_matches(".rs").trim_end_matches("/mod").split('/').map(str::to_owned));
        for used in paths_used(&String::from_utf8_lossy(text), &own)
            .iter()
            .filter(|used| used.len() > 1 && used[0] == "readers")
        {
            assert!(!vendors.contains(used[1].as_str()) || own.starts_with(&used[..2]), "{file} uses {}", used[1]);
        }
    }
}
