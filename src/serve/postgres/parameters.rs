//! A prepared statement is only its text. At each execution its parameters become literals in that
//! text, so it means what it would in the shell, and sees the store as it is then.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use arrow::array::{Array, AsArray};
use arrow::datatypes::{DataType, SchemaRef};
use datafusion::common::{ParamValues, ScalarValue};
use datafusion::sql::sqlparser::tokenizer::Token;
use datafusion_postgres::arrow_pg::datatypes::df::deserialize_parameters_with_server_types;
use datafusion_postgres::pgwire::api::Type;
use datafusion_postgres::pgwire::api::portal::{Format, Portal};
use datafusion_postgres::pgwire::api::stmt::StoredStatement;
use datafusion_postgres::pgwire::error::PgWireResult;

use super::command::Command;
use super::refusal;
use super::session::Session;
use crate::api::{quote, tokens};
use crate::error::Error;

const PROTOCOL_VIOLATION: &str = "08P01";

#[derive(Debug, Clone)]
pub(super) struct Prepared {
    sql: String,
    /// Each `$n`, from 0, with its place.
    placeholders: Vec<(usize, Range<usize>)>,
    /// What the client has been told of the result.
    pub(super) described: Arc<OnceLock<SchemaRef>>,
}

pub(super) struct Description {
    pub(super) parameters: Vec<Type>,
    pub(super) result: Option<SchemaRef>,
}

impl Prepared {
    pub(super) fn new(sql: &str) -> Self {
        let placeholder = |(token, place)| match token {
            Token::Placeholder(name) => {
                Some((usize::from(name.strip_prefix('$')?.parse::<u16>().ok()?.checked_sub(1)?), place))
            }
            _ => None,
        };
        let placeholders = tokens(sql).into_iter().flatten().filter_map(placeholder).collect();
        Self { sql: sql.to_owned(), placeholders, described: Arc::default() }
    }

    fn parameters(&self) -> usize {
        self.placeholders.iter().map(|(at, _)| at + 1).max().unwrap_or(0)
    }

    /// The spaces keep a literal from joining what is beside it.
    fn with(&self, literal: impl Fn(usize) -> String) -> PgWireResult<Command> {
        let (mut sql, mut copied) = (String::new(), 0);
        for (at, place) in &self.placeholders {
            sql.extend([&self.sql[copied..place.start], " ", &literal(*at), " "]);
            copied = place.end;
        }
        Command::parse((sql + &self.sql[copied..]).trim())
    }
}

fn declared(statement: &StoredStatement<Prepared>, at: usize) -> Option<Type> {
    statement.parameter_types.get(at).cloned().flatten().filter(|kind| *kind != Type::UNKNOWN)
}

pub(super) async fn describe(statement: &StoredStatement<Prepared>, session: &Session) -> PgWireResult<Description> {
    let prepared = &statement.statement;
    // What a literal of that type is to the engine.
    let stand_in = |at| match declared(statement, at) {
        Some(Type::INT2 | Type::INT4 | Type::INT8) => "CAST(NULL AS BIGINT)".to_owned(),
        Some(Type::FLOAT4 | Type::FLOAT8 | Type::NUMERIC) => "CAST(NULL AS DOUBLE)".to_owned(),
        Some(Type::TIMESTAMPTZ) => "CAST(NULL AS TIMESTAMPTZ)".to_owned(),
        _ => format!("${}", at + 1),
    };
    let command = prepared.with(stand_in)?;
    let schema = session.describe(&command).await?;
    let implied = |at: usize| {
        let name = schema.as_ref()?.metadata().get(&format!("${}", at + 1))?;
        Type::from_oid(name.parse().ok()?).filter(|kind| *kind != Type::UNKNOWN)
    };
    let parameters = (0..prepared.parameters().max(statement.parameter_types.len()))
        .map(|at| declared(statement, at).or_else(|| implied(at)).unwrap_or(Type::TEXT))
        .collect();
    Ok(Description { parameters, result: schema.filter(|_| command.gives_rows()) })
}

pub(super) async fn bind(portal: &Portal<Prepared>, session: &Session) -> PgWireResult<Command> {
    let (statement, count) = (portal.statement.as_ref(), portal.parameters.len());
    let needed = statement.statement.parameters();
    if count < needed || matches!(&portal.parameter_format, Format::Individual(codes) if codes.len() != count) {
        let error = Error::new(format!("the statement has {needed} parameters, and {count} were given"));
        return Err(refusal(PROTOCOL_VIOLATION, error));
    }
    // Text of no stated type is a string, unless it reads as a number and stands where one belongs.
    let is_open = |at: &usize| {
        let is_number = |bytes: &[u8]| str::from_utf8(bytes).is_ok_and(|text| text.parse::<f64>().is_ok());
        let may_be_other = |bytes: &[u8]| portal.parameter_format.is_binary(*at) || is_number(bytes);
        declared(statement, *at).is_none() && portal.parameters[*at].as_deref().is_some_and(may_be_other)
    };
    let open = Vec::from_iter((0..count).filter(is_open));
    let mut types = vec![Type::TEXT; count];
    if !open.is_empty()
        && let Ok(Description { parameters, .. }) = describe(statement, session).await
    {
        let is_numeric = |kind: &Type| [Type::INT2, Type::INT4, Type::INT8, Type::FLOAT8, Type::NUMERIC].contains(kind);
        for at in open {
            types[at] = match parameters.get(at) {
                // Their bytes are alike, and the library reads only the second.
                Some(&Type::OID_ARRAY) => Type::INT4_ARRAY,
                Some(kind) if portal.parameter_format.is_binary(at) || is_numeric(kind) => kind.clone(),
                _ => Type::TEXT,
            };
        }
    }
    let values = match deserialize_parameters_with_server_types(portal, &[], &Vec::from_iter(types.iter().map(Some)))? {
        ParamValues::List(values) => values,
        ParamValues::Map(_) => unreachable!("PostgreSQL's parameters have no names"),
    };
    let has_zone = |at| {
        [Type::TIMESTAMPTZ, Type::TIMESTAMPTZ_ARRAY].contains(&declared(statement, at).unwrap_or(types[at].clone()))
    };
    statement.statement.with(|at| literal(&values[at].value, has_zone(at)))
}

/// The library gives a time that has a zone as UTC's, with none.
fn literal(value: &ScalarValue, has_zone: bool) -> String {
    let signed = |number: String| if number.starts_with('-') { format!("({number})") } else { number };
    let text = || match value.cast_to(&DataType::Utf8) {
        Ok(ScalarValue::Utf8(Some(text))) => text,
        _ => value.to_string(),
    };
    match (value, value.data_type()) {
        _ if value.is_null() => "NULL".to_owned(),
        (_, DataType::Timestamp(_, None)) if has_zone => format!("CAST({} AS TIMESTAMPTZ)", quote(&(text() + "Z"))),
        (_, DataType::Utf8) => quote(&text()),
        (_, kind) if kind.is_integer() || kind == DataType::Boolean => signed(text()),
        (_, kind) if kind.is_numeric() => match text().parse::<f64>() {
            Ok(number) if number.is_finite() => signed(format!("{number:?}")),
            _ => format!("CAST({} AS DOUBLE)", quote(&text())),
        },
        (ScalarValue::Binary(Some(bytes)), _) => {
            format!("X'{}'", String::from_iter(bytes.iter().map(|byte| format!("{byte:02x}"))))
        }
        (ScalarValue::List(list), _) => {
            let items = (list.as_ref() as &dyn Array).as_list::<i32>().value(0);
            let items = (0..items.len()).filter_map(|at| ScalarValue::try_from_array(&items, at).ok());
            format!("ARRAY[{}]", Vec::from_iter(items.map(|item| literal(&item, has_zone))).join(", "))
        }
        (_, kind) => format!("arrow_cast({}, {})", quote(&text()), quote(&kind.to_string())),
    }
}
