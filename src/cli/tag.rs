//! `vaisql tag`.

use super::{Context, Status, parse_pair};
use crate::error::Result;
use crate::render::printable;

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// The run's name, or a selector
    run: String,
    /// Tags to set. `KEY=` removes one, and `model=NAME` sets the run's model. With none, its tags are shown
    #[arg(value_name = "KEY=VALUE", value_parser = parse_pair)]
    tags: Vec<(String, String)>,
    /// Take every run that the selector matches, and not only the last
    #[arg(long)]
    all: bool,
}

pub(super) fn run(context: &Context, Arguments { run, tags, all }: &Arguments) -> Result<Status> {
    let runs = if *all { context.store.all_matching(run)? } else { vec![run.clone()] };
    let others = if *all { Vec::new() } else { context.store.also_matching(run)? };
    let mut lines = String::new();
    for run in runs {
        let (id, labels) = context.store.tag(&run, tags)?;
        let labels = Vec::from_iter(labels.iter().map(|(key, value)| format!("{key}={value}")));
        let labels = if labels.is_empty() { "no tags".to_owned() } else { labels.join(", ") };
        lines += &format!("{id}: {}\n", printable(&labels));
    }
    super::announce::other_matches(run, &others);
    context.console.print(&lines).map(|()| Status::Done)
}
