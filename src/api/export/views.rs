//! Every view, for tools that have no vaisql.

use super::{Export, Files};
use crate::engine::{Engine, Relation, Rows, quote};
use crate::error::Result;
use crate::outputs;
use crate::render::{self, SqliteFile};
use crate::store::RunId;
use crate::wording::count;

/// What the views' rows belong to. The Parquet of these is in the store.
const TABLES: [&str; 4] = ["runs", "run_members", "run_properties", "ingest_notes"];

pub(super) fn parquet(engine: &Engine, run: Option<&RunId>) -> Result<Files> {
    let file =
        |view: &Relation| Ok((format!("{}.parquet", view.name), render::parquet(rows(engine, view, run)?, view)?));
    engine.library().relations().iter().filter(|relation| relation.kind == "view").map(file).collect()
}

pub(super) fn sqlite(engine: &Engine, run: Option<&RunId>, export: &Export) -> Result<String> {
    let mut relations = engine.library().relations();
    relations.retain(|it| it.kind == "view" || TABLES.contains(&it.name));
    outputs::make_one(&export.out, export.force, |draft| {
        let file = SqliteFile::new(draft.path(), &export.out)?;
        relations.iter().try_for_each(|relation| file.add(relation, rows(engine, relation, run)?))?;
        file.finish()
    })?;
    Ok(format!("Wrote {} to {}", count(relations.len(), "table"), export.out.display()))
}

fn rows<'a>(engine: &'a Engine, view: &Relation, run: Option<&RunId>) -> Result<Rows<'a>> {
    let has_runs = engine.columns_of(view.name)?.column_with_name("run_id").is_some();
    let filter = run.filter(|_| has_runs).map(|run| format!(" WHERE run_id = {}", quote(run.as_str())));
    engine.query(&format!("SELECT * FROM \"{}\"{}", view.name, filter.unwrap_or_default()), &[])
}
