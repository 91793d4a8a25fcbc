//! `vaisql tag`.

use super::{Context, Status, parse_pair};
use crate::error::Result;
use crate::render::printable;

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// The run's name, or a selector
    run: String,
    /// Tags to set. `KEY=` removes one, and `model=NAME` sets the run's model
    #[arg(required = true, value_name = "KEY=VALUE", value_parser = parse_pair)]
    tags: Vec<(String, String)>,
}

pub(super) fn run(context: &Context, arguments: &Arguments) -> Result<Status> {
    let others = context.store.also_matching(&arguments.run)?;
    let (id, labels) = context.store.tag(&arguments.run, &arguments.tags)?;
    super::announce::other_matches(&arguments.run, &others);
    let labels = Vec::from_iter(labels.iter().map(|(key, value)| format!("{key}={value}")));
    let labels = if labels.is_empty() { "no tags".to_owned() } else { labels.join(", ") };
    context.console.print(&format!("{id}: {}\n", printable(&labels))).map(|()| Status::Done)
}
