//! No module imports from one above it.

use crate::samples::files_in;
use crate::sandbox::project;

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
    let import = regex::Regex::new(r"crate::\{?(\w+)").unwrap();
    let mut imports = 0;
    for (path, text) in sources.iter().filter(|(path, _)| !["lib.rs", "main.rs"].contains(&path.as_str())) {
        let own = path.split(['/', '.']).next().unwrap();
        for used in import.captures_iter(&String::from_utf8_lossy(text)) {
            assert!(level(&used[1]) >= level(own), "{path} uses {}", &used[1]);
            imports += 1;
        }
    }
    assert!(imports > 100);
}
