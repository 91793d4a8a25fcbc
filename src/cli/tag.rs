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
    // Asked first without the write lock, which would make a store where there is none.
    context.store.snapshot()?.select(&arguments.run)?;
    let update = context.store.update()?;
    let id = update.select(&arguments.run)?;
    super::announce::other_matches(&update, &arguments.run)?;
    update.tag(&id, &arguments.tags)?;

    let store = context.store.snapshot()?;
    let (run, properties) = (store.run(&id)?, store.properties(&id)?);
    drop(store);
    let tags = properties.iter().filter(|property| property.is_tag()).map(|tag| format!("{}={}", tag.key, tag.value));
    let labels: Vec<String> = run.model.iter().map(|model| format!("model={model}")).chain(tags).collect();
    let labels = if labels.is_empty() { "no tags".to_owned() } else { labels.join(", ") };
    context.console.print(&format!("{id}: {}\n", printable(&labels))).map(|()| Status::Done)
}
