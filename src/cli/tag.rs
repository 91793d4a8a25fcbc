//! `vaisql tag`.

use super::{Context, Status, parse_pair};
use crate::error::Result;
use crate::render::printable;
use crate::schema::{PropertyRow, Row, RunRow};
use crate::store::RunWriter;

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
    let (mut run, mut properties) = (update.run(&id)?, update.properties(&id)?);
    run.apply_tags(&mut properties, &arguments.tags);
    let mut out = RunWriter::revising(&update, id.clone(), &[RunRow::TABLE, PropertyRow::TABLE])?;
    run.write(&properties, &mut out)?;
    update.publish(out.finish()?)?;

    let tags = properties.iter().filter(|property| property.is_tag()).map(|tag| format!("{}={}", tag.key, tag.value));
    let labels: Vec<String> = run.model.iter().map(|model| format!("model={model}")).chain(tags).collect();
    let labels = if labels.is_empty() { "no tags".to_owned() } else { labels.join(", ") };
    context.console.print(&format!("{id}: {}\n", printable(&labels))).map(|()| Status::Done)
}
