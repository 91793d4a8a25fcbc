//! `context.json`: the subgraphs that were offloaded, and the compiler's versions. The oldest also
//! hold the EP report.

use serde::Deserialize;
use serde_json::Value;

use super::ep_report::Report;
use super::{Build, device_of, model_name};
use crate::model::{Node, Totals};
use crate::parse::{Damage, Head};

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Context {
    meta_def: Vec<Subgraph>,
    config: Value,
    stat: Report,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Subgraph {
    dpu_param: Value,
    id: String,
    device: String,
    /// Their first outputs.
    nodes: Vec<String>,
}

pub(crate) fn recognise(head: &Head) -> bool {
    head.has_key("metaDef") || head.has_key("cacheKey") && head.has_key("config")
}

pub(crate) fn parse(text: &str) -> Result<Build, Damage> {
    let Context { meta_def, config, stat } = serde_json::from_str(text)?;
    let packages = config["version"]["versionInfos"].as_array().into_iter().flatten();
    let versions = packages.filter_map(|package| {
        Some((format!("version.{}", package["packageName"].as_str()?), package["version"].as_str()?.to_owned()))
    });
    let mut programs = meta_def.iter().filter_map(|subgraph| subgraph.dpu_param["compiledXmodel"].as_str());
    let overlay = programs.find_map(|file| file.split(['.', '/', '\\']).find(|part| part.ends_with("_Overlay")));
    let member = |subgraph: &Subgraph, name: &String| Node {
        name: name.clone(),
        placement: Some(subgraph.device.clone()),
        subgraph: Some(subgraph.id.clone()),
        ..Node::default()
    };
    let on_npu = || meta_def.iter().filter(|subgraph| device_of(&subgraph.device) == "NPU");
    let npu_nodes = on_npu().map(|subgraph| subgraph.nodes.len() as i64).sum();
    let are_known = meta_def.iter().all(|subgraph| ["NPU", "CPU"].contains(&device_of(&subgraph.device)));
    Ok(Build {
        model: config["onnxPath"].as_str().and_then(model_name),
        properties: versions.chain(overlay.map(|name| ("overlay".to_owned(), name.to_owned()))).collect(),
        facts: meta_def
            .iter()
            .flat_map(|subgraph| subgraph.nodes.iter().map(move |name| member(subgraph, name)))
            .collect(),
        totals: Totals {
            npu_subgraphs: are_known.then(|| on_npu().count() as i64),
            npu_nodes: are_known.then_some(npu_nodes),
            ..Totals::default()
        },
        ..stat.into_build()
    })
}
