//! An engine's layers: their devices, and the ONNX nodes in their names.

use std::collections::{HashMap, HashSet};
use std::sync::LazyLock;

use regex::Regex;

use super::parse::Profile;
use super::parse::layer_info::Described;
use crate::model::{Layer, block};

/// The names of the copies that the builder inserts, around the name of the layer that each serves.
static COPY: LazyLock<Regex> = LazyLock::new(|| {
    let since_8 = r"^Reformatting CopyNode for .*? to (.*)$";
    let in_7 = r"^(.*?) (?:(?:in|out)put reformatter \d+|to nvm|from nvm|copy finish)$";
    Regex::new(&format!("{since_8}|{in_7}")).expect("the pattern is valid")
});

pub(super) fn describe(profile: &Profile, described: &[Described], on_dla: &HashSet<String>) -> Vec<Layer> {
    let described = HashMap::<_, _>::from_iter(described.iter().map(|it| (&it.name, it)));
    let layer = |name: &String| {
        let Described { layer_type, tactic, nodes, work, .. } =
            described.get(name).copied().cloned().unwrap_or_default();
        let served = COPY.captures(name).and_then(|found| found.get(1).or(found.get(2))).map(|it| it.as_str());
        let is_subgraph = name.starts_with('{') && name.ends_with('}');
        // The GPU's own compiler calls its subgraphs foreign nodes too.
        let is_on_dla = is_subgraph && !name.contains("ForeignNode[")
            || on_dla.contains(name)
            || layer_type.as_deref() == Some("DLA");
        let by_name = nodes_in(served.unwrap_or(name));
        let nodes = nodes
            .filter(|it| !it.is_empty())
            .unwrap_or_else(|| if served.is_some() { Vec::new() } else { by_name.clone() });
        let mut blocks = if nodes.is_empty() { &by_name } else { &nodes }.iter().map(|node| block::scope_of(node));
        Layer {
            name: name.clone(),
            is_named: true,
            op_type: layer_type.or(served.map(|_| "Reformat".to_owned())),
            device: Some(if is_on_dla { "DLA" } else { "GPU" }.to_owned()),
            block: if is_subgraph {
                blocks.reduce(|a, b| block::around(&a?, &b?)).flatten()
            } else {
                blocks.find_map(|it| it)
            },
            origins: nodes.clone(),
            kernel: tactic,
            nodes,
            work,
            is_subgraph,
            ..Layer::default()
        }
    };
    profile.rows.iter().map(|row| layer(&row.name)).collect()
}

/// On a Xavier, a DLA's own row only submits the work. One of the copies after it waits, and so holds the time.
/// Returns each such copy with its subgraph.
pub(super) fn waits(layers: &[Layer], times: &[i64]) -> Vec<(usize, usize)> {
    let is_a_copy = |at: &usize| COPY.is_match(&layers[*at].name) || layers[*at].name.ends_with(" finish");
    let wait = |dla: usize| {
        let longest = (dla + 1..layers.len()).take_while(is_a_copy).max_by_key(|&at| times[at])?;
        (times[longest] > times[dla]).then_some((longest, dla))
    };
    let is_a_subgraph = |at: &usize| layers[*at].device.as_deref() == Some("DLA") && !is_a_copy(at);
    (0..layers.len()).filter(is_a_subgraph).filter_map(wait).collect()
}

/// From `a + b`, `PWN(a, PWN(b))`, `a || b`, `{a,b}` and `{ForeignNode[a...b]}`.
fn nodes_in(name: &str) -> Vec<String> {
    static MARKS: LazyLock<Regex> = LazyLock::new(|| {
        let made_up = r"\(Unnamed Layer\* \d+\) \[\w+\]\w*|^__my[le]\w*$|_myl\d+_\d+$|\S* finish$";
        Regex::new(&format!(r"{made_up}| \+ | \|\| |PWN\(|ForeignNode\[|\.\.\.|[,(){{}}\]]"))
            .expect("the pattern is valid")
    });
    MARKS.split(name).map(str::trim).filter(|it| !it.is_empty() && !it.contains(' ')).map(str::to_owned).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_name_leads_to_its_nodes() {
        for (name, nodes) in [
            ("/a/Conv + w + (Unnamed Layer* 4) [Shuffle] + /a/Relu", "/a/Conv w /a/Relu"),
            ("PWN(a, PWN(b)) || c", "a b c"),
            ("{ForeignNode[/x/Add.../y/Mul]}", "/x/Add /y/Mul"),
            ("node_linear_myl4_0", "node_linear"),
            ("__myl_MulSum_myl4_1", ""),
        ] {
            assert_eq!(super::nodes_in(name).join(" "), nodes, "{name}");
        }
    }
}
