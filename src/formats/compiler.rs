//! What the compiler's files say about a run as a whole: the model's name, and its settings.

use serde::de::IgnoredAny;
use serde_json::Value;

use super::{Damage, Head, Properties, json};

#[derive(Default)]
pub(crate) struct Build {
    pub(crate) model: Option<String>,
    pub(crate) properties: Properties,
}

pub(super) fn recognise_context(head: &Head) -> bool {
    head.has_key("metaDef") || head.has_key("cacheKey") && head.has_key("config")
}

pub(super) fn recognise_ep_report(head: &Head) -> bool {
    head.has_key("deviceStat") || head.has_key("nodeStat")
}

pub(super) fn recognise_fused_graph(head: &Head) -> bool {
    head.has_key("flexml_graph_metadata")
}

pub(super) fn recognise_config(head: &Head) -> bool {
    let text = json::tidy(&head.text);
    let head = Head::new(text.as_bytes());
    head.has_key("passes") && head.has_key("vaiml_config")
}

pub(super) fn recognise_pass_summary(head: &Head) -> bool {
    head.text.lines().take(5).any(|line| line.contains("--") && line.contains("Summary of VAIML Pass"))
}

/// `context.json`.
pub(crate) fn parse_context(text: &str) -> Result<Build, Damage> {
    #[derive(serde::Deserialize)]
    struct Content {
        #[serde(default)]
        config: Value,
    }

    let config = serde_json::from_str::<Content>(text)?.config;
    let packages = config["version"]["versionInfos"].as_array().into_iter().flatten();
    let versions = packages.filter_map(|package| {
        Some((format!("version.{}", package["packageName"].as_str()?), package["version"].as_str()?.to_owned()))
    });
    Ok(Build { model: config["onnxPath"].as_str().and_then(model_name), properties: versions.collect() })
}

/// `vitisai_config.json`, which people write by hand and comment.
pub(crate) fn parse_config(text: &str) -> Result<Build, Damage> {
    let config: Value = serde_json::from_str(&json::tidy(text))?;
    let mut properties = Properties::new();
    for settings in config["passes"].as_array().into_iter().flatten().filter_map(|pass| pass.get("vaiml_config")) {
        flatten("vaiml_config", settings, &mut properties);
    }
    properties.sort();
    Ok(Build { model: None, properties })
}

/// `final-vaiml-pass-summary.txt`.
pub(crate) fn parse_pass_summary(text: &str) -> Build {
    let mut lines = text.lines().filter_map(|line| line.split_once(':'));
    let model = lines.find(|(label, _)| label.trim().eq_ignore_ascii_case("model"));
    Build { model: model.and_then(|(_, path)| model_name(path.trim())), properties: Properties::new() }
}

/// A JSON file that has nothing to say about the run as a whole, and must only be intact.
pub(crate) fn check_json(text: &str) -> Result<Build, Damage> {
    serde_json::from_str::<IgnoredAny>(text)?;
    Ok(Build::default())
}

fn flatten(key: &str, value: &Value, properties: &mut Properties) {
    match value {
        Value::Object(fields) => {
            fields.iter().for_each(|(name, field)| flatten(&format!("{key}.{name}"), field, properties))
        }
        _ => properties.push((key.to_owned(), json::text(value))),
    }
}

/// The file's stem. The rest of the path belongs to the compiling machine and holds user names.
fn model_name(path: &str) -> Option<String> {
    let file = path.rsplit(['/', '\\']).next()?;
    let name = file.strip_suffix(".onnx").unwrap_or(file);
    (path != "N/A" && !name.is_empty()).then(|| name.to_owned())
}
