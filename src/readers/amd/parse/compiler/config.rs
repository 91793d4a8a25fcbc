//! `vitisai_config.json`, which people write by hand, under any name and with comments.

use serde_json::Value;

use super::Build;
use crate::parse::{Damage, Head, Properties, json};

pub(crate) fn recognise(head: &Head) -> bool {
    head.text.contains("\"vaiml_config\"") && Head::new(json::tidy(&head.text).as_bytes()).has_key("passes")
}

pub(crate) fn parse(text: &str) -> Result<Build, Damage> {
    let config: Value = serde_json::from_str(&json::tidy(text))?;
    let mut properties = Properties::new();
    for settings in config["passes"].as_array().into_iter().flatten().filter_map(|pass| pass.get("vaiml_config")) {
        flatten("vaiml_config", settings, &mut properties);
    }
    properties.sort();
    Ok(Build { properties, ..Build::default() })
}

fn flatten(key: &str, value: &Value, properties: &mut Properties) {
    match value {
        Value::Object(fields) => {
            fields.iter().for_each(|(name, field)| flatten(&format!("{key}.{name}"), field, properties))
        }
        _ => properties.push((key.to_owned(), json::text(value))),
    }
}
