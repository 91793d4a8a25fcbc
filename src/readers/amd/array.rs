//! Which row of `devices` the files point to, and how many of its columns the model got.

use crate::model::Facts;

/// In order of precedence.
const KEYS: [&str; 5] = ["overlay", "vaiml.overlay", "vaiml.target_device", "vaiml.device", "vaiml_config.device"];

/// Adds the property `npu`, which reads as `--device` does. `Client` in a timer file may be any Ryzen AI chip.
pub(super) fn name(facts: &mut Facts) {
    let value = |key: &&str| facts.properties.iter().find(|it| it.key == *key).map(|it| it.value.as_str());
    let stated = Vec::from_iter(KEYS.iter().filter_map(value).chain(facts.device.as_deref())).join(" ").to_lowercase();
    let words = || stated.split(|c: char| !c.is_ascii_alphanumeric());
    let device = words().find_map(|word| match word {
        "aie2" => Some("phoenix"),
        "aie2p" | "stx" => Some("strix"),
        "ve2" => Some("vek385"),
        _ => None,
    });
    let columns = words().find_map(|word| word.strip_suffix("x4")?.replace('n', "1").parse::<u8>().ok());
    let name = device.map(|device| columns.map_or(device.to_owned(), |columns| format!("{device}:{columns}")));
    facts.add_properties("header", Vec::from_iter(name.map(|name| ("npu".to_owned(), name))));
}
