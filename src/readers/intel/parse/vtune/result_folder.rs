//! The four XML files of a result folder. They hold no measurement, but say why one is missing.

use super::{Cell, Export, Message, Scalar};
use crate::parse::{Damage, Head, xml};

/// The elements of `<name>.vtune` that describe the run, and their properties. `at` is the analysis.
const ABOUT: [(&str, &str); 5] =
    [("product", "product"), ("buildNumber", "build"), ("at", "analysis"), ("os", "os"), ("CPUBrandName", "cpu")];
const WORKLOAD: [&str; 3] = ["targetName", "launch_app.app_to_launch", "launch_app.app_parameters"];

pub(crate) fn recognise_result(head: &Head) -> bool {
    xml::has(head, "<rdmgr")
}

pub(crate) fn recognise_log(head: &Head) -> bool {
    xml::has(head, "<message_entry_t")
}

pub(crate) fn recognise_collection(head: &Head) -> bool {
    xml::has(head, "<workload") && xml::has(head, "targetName")
}

/// Other files of the folder have context values too, for the analysis and the viewer.
pub(crate) fn recognise_context(head: &Head) -> bool {
    xml::has(head, "<contextValue") && xml::has(head, "isGpuBusynessAvailable")
}

/// Any of the four.
pub(crate) fn parse(text: &str) -> Result<Export, Damage> {
    let (mut export, mut stage) = (Export::default(), None);
    for element in xml::elements(text)? {
        let mut add = |group: &str, name: &str, value: &str| {
            export.scalars.push(Scalar { parents: group.to_owned(), name: name.to_owned(), value: Cell::plain(value) });
        };
        match element.name.as_str() {
            "contextValue" if let Some(id) = element.get("id") => {
                add("context", id, element.get("value").unwrap_or_default())
            }
            "workload" => WORKLOAD
                .iter()
                .filter_map(|name| Some((name, element.get(name)?)))
                .for_each(|(name, value)| add("workload", name, value)),
            "collectionTimeBegin" => {
                export.started_at = element
                    .text
                    .parse()
                    .ok()
                    .and_then(|seconds: i64| crate::parse::time::moment(seconds.checked_mul(1000)?))
            }
            "message_entry_t" => {
                stage = element.get("cap").map(str::to_owned);
                // 2 is success and 1 is warnings. No failed result is public, so any other is passed on.
                if let Some(status) = element.get("status").filter(|status| !["1", "2"].contains(status)) {
                    let text = format!("Error: {} (status {status})", element.get("msg").unwrap_or_default().trim());
                    export.messages.push(Message { stage: stage.clone(), severity: None, text });
                }
            }
            "message" => export.messages.push(Message {
                stage: stage.clone(),
                severity: element.get("severity").and_then(|severity| severity.parse().ok()),
                text: element.get("msg").unwrap_or_default().to_owned(),
            }),
            name if let Some((_, key)) = ABOUT.iter().find(|(own, _)| *own == name) => {
                add("result", name, &element.text);
                export.properties.push((format!("vtune.{key}"), element.text));
            }
            _ => {}
        }
    }
    if export == Export::default() {
        Err(Damage::new("holds none of VTune's settings or messages"))
    } else {
        Ok(export)
    }
}
