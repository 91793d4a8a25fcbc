//! The user's own CSV and Parquet files as tables: `FROM 'x.csv'`, `read_csv('x')` and `read_parquet('x')`.
//! Only trusted SQL comes through here, so no server's client can name a file.

use std::convert::Infallible;
use std::io::{BufRead, BufReader, Read};
use std::ops::ControlFlow;
use std::path::Path;

use datafusion::common::{Result, TableReference, plan_err};
use datafusion::logical_expr::LogicalPlan;
use datafusion::prelude::{CsvReadOptions, ParquetReadOptions, SessionContext};
use datafusion::sql::parser::{CopyToSource, Statement};
use datafusion::sql::sqlparser::ast::{
    Expr, FunctionArg, FunctionArgExpr, Ident, ObjectName, TableFactor, VisitMut, VisitorMut,
};

use crate::parse::delimited;

/// Each file's path, and whether it is Parquet.
#[derive(Default)]
struct Files(Vec<(String, bool)>);

pub(super) async fn plan(context: &SessionContext, mut statement: Statement) -> Result<LogicalPlan> {
    let mut files = Files::default();
    files.find_in(&mut statement);
    let mut tables = Vec::new();
    for (path, is_parquet) in files.0 {
        if !Path::new(&path).exists() && !path.contains('*') {
            return plan_err!("there is no file {path}");
        }
        let rows = match is_parquet {
            true => context.read_parquet(&path, ParquetReadOptions::default().file_extension("")).await?,
            false => {
                context.read_csv(&path, CsvReadOptions::new().file_extension("").delimiter(delimiter(&path))).await?
            }
        };
        tables.push((TableReference::bare(path), rows.into_view()));
    }
    // They are known by name only while this statement is planned.
    for (name, table) in &tables {
        context.deregister_table(name.clone()).and_then(|_| context.register_table(name.clone(), table.clone()))?;
    }
    let plan = context.state().statement_to_plan(statement).await;
    tables.into_iter().try_for_each(|(name, _)| context.deregister_table(name).map(drop)).and(plan)
}

/// The one that gives the header most columns.
fn delimiter(path: &str) -> u8 {
    let header =
        std::fs::File::open(path).ok().and_then(|file| BufReader::new(file.take(1 << 16)).lines().next()?.ok());
    b"\t;,"
        .iter()
        .copied()
        .max_by_key(|&it| delimited::cells(header.as_deref().unwrap_or_default(), it).len())
        .unwrap_or(b',')
}

impl Files {
    fn find_in(&mut self, statement: &mut Statement) {
        match statement {
            Statement::Statement(statement) => _ = statement.visit(self),
            Statement::Explain(explain) => self.find_in(&mut explain.statement),
            Statement::CopyTo(copy) => {
                if let CopyToSource::Query(query) = &mut copy.source {
                    _ = query.visit(self);
                }
            }
            _ => {}
        }
    }
}

impl VisitorMut for Files {
    type Break = Infallible;

    fn pre_visit_table_factor(&mut self, table: &mut TableFactor) -> ControlFlow<Infallible> {
        if let TableFactor::Table { name, args, .. } = table
            && let [only] = &name.0[..]
            && let Some(word) = only.as_ident()
        {
            let lower = word.value.to_lowercase();
            let file = match args.as_ref().map(|it| &it.args[..]) {
                None if [".csv", ".tsv", ".parquet"].iter().any(|it| lower.ends_with(it)) => Some(word.value.clone()),
                Some([FunctionArg::Unnamed(FunctionArgExpr::Expr(Expr::Value(path)))])
                    if ["read_csv", "read_csv_auto", "read_parquet"].contains(&lower.as_str()) =>
                {
                    path.value.clone().into_string()
                }
                _ => None,
            };
            if let Some(path) = file {
                (*name, *args) = (ObjectName::from(vec![Ident::with_quote('"', &path)]), None);
                self.0.push((path, lower.ends_with("parquet")));
            }
        }
        ControlFlow::Continue(())
    }
}
