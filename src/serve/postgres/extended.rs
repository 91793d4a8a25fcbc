//! The extended protocol: prepared statements, and the portals that bind them to parameters.

use std::fmt::Debug;
use std::sync::Arc;

use async_trait::async_trait;
use datafusion_postgres::pgwire::api::portal::{Format, Portal};
use datafusion_postgres::pgwire::api::query::{
    ExtendedQueryHandler, send_describe_response, send_execution_response, send_ready_for_query,
};
use datafusion_postgres::pgwire::api::results::{
    DescribePortalResponse, DescribeStatementResponse, FieldInfo, Response, Tag,
};
use datafusion_postgres::pgwire::api::stmt::{QueryParser, StoredStatement};
use datafusion_postgres::pgwire::api::store::{Entry, PortalStore};
use datafusion_postgres::pgwire::api::{ClientInfo, ClientPortalStore, DEFAULT_NAME, Type};
use datafusion_postgres::pgwire::error::{PgWireError, PgWireResult};
use datafusion_postgres::pgwire::messages::PgWireBackendMessage;
use datafusion_postgres::pgwire::messages::data::ParameterDescription;
use datafusion_postgres::pgwire::messages::extendedquery::{
    self, Describe, Execute, PortalSuspended, TARGET_TYPE_BYTE_PORTAL,
};
use datafusion_postgres::pgwire::messages::response::TransactionStatus;
use futures::{Sink, SinkExt};

use super::command::split;
use super::connection::{Connection, Started, send_rows};
use super::failure;
use super::parameters::{self, Prepared};
use super::result::{Pending, fields};
use super::session::Outcome;
use crate::error::{Error, ErrorKind};

pub(super) struct Parser;

#[async_trait]
impl QueryParser for Parser {
    type Statement = Prepared;

    async fn parse_sql<C>(&self, _: &C, sql: &str, _: &[Option<Type>]) -> PgWireResult<Option<Prepared>>
    where
        C: ClientInfo + Unpin + Send + Sync,
    {
        match split(sql).as_slice() {
            [] => Ok(None),
            [only] => Ok(Some(Prepared::new(only))),
            _ => Err(failure(Error::new("a prepared statement must be one statement").of_kind(ErrorKind::Syntax))),
        }
    }

    /// Only the engine knows, and `Connection` asks it.
    fn get_parameter_types(&self, _: &Prepared) -> PgWireResult<Vec<Type>> {
        Ok(Vec::new())
    }

    fn get_result_schema(&self, statement: &Prepared, format: Option<&Format>) -> PgWireResult<Vec<FieldInfo>> {
        statement
            .described
            .get()
            .map_or(Ok(Vec::new()), |schema| fields(schema, format.unwrap_or(&Format::UnifiedText)))
    }
}

impl Connection {
    /// Up to `most` of the rows that the portal has yet to send, its tag, and whether more are left.
    async fn take_rows(&self, portal: &Portal<Prepared>, most: usize) -> Option<(Pending, &'static str, bool)> {
        let mut portals = self.portals.lock().await;
        let started = portals.iter_mut().find(|started| started.identity.as_ptr() == Arc::as_ptr(&portal.state))?;
        Some((started.rows.take(most), started.tag, started.rows.rows() > 0))
    }

    /// Runs the portal's command, unless that has been done. One that gives no rows waits if `is_asking`
    /// about its columns, and else returns its tag.
    async fn start<C>(&self, client: &mut C, portal: &Portal<Prepared>, is_asking: bool) -> PgWireResult<Option<Tag>>
    where
        C: ClientInfo + ClientPortalStore + Sink<PgWireBackendMessage> + Unpin + Send + Sync,
        C::PortalStore: PortalStore<Statement = Prepared>,
        C::Error: Debug,
        PgWireError: From<C::Error>,
    {
        self.forget_closed_portals().await;
        if self.take_rows(portal, 0).await.is_some() {
            return Ok(None);
        }
        let command = parameters::bind(portal, &*self.session.lock().await).await?;
        if is_asking && !command.gives_rows() {
            return Ok(None);
        }
        match self.carry_out(client, command).await? {
            Outcome::Done(tag) => Ok(Some(tag)),
            Outcome::Rows(rows, tag) => {
                let rows = match portal.statement.statement.described.get() {
                    Some(described) => rows.into_described(described)?,
                    None => rows,
                };
                self.portals.lock().await.push(Started { identity: Arc::downgrade(&portal.state), rows, tag });
                Ok(None)
            }
        }
    }

    async fn forget_closed_portals(&self) {
        self.portals.lock().await.retain(|started| started.identity.strong_count() > 0);
    }
}

#[async_trait]
impl ExtendedQueryHandler for Connection {
    type Statement = Prepared;
    type QueryParser = Parser;

    fn query_parser(&self) -> Arc<Parser> {
        Arc::new(Parser)
    }

    async fn on_describe<C>(&self, client: &mut C, message: Describe) -> PgWireResult<()>
    where
        C: ClientInfo + ClientPortalStore + Sink<PgWireBackendMessage> + Unpin + Send + Sync,
        C::PortalStore: PortalStore<Statement = Prepared>,
        C::Error: Debug,
        PgWireError: From<C::Error>,
    {
        let name = message.name.as_deref().unwrap_or(DEFAULT_NAME);
        if message.target_type == TARGET_TYPE_BYTE_PORTAL {
            // A cursor is a portal too.
            let cursor = self.session.lock().await.cursor_schema(name);
            if let Some(schema) = cursor {
                return send_describe_response(
                    client,
                    &DescribePortalResponse::new(fields(&schema, &Format::UnifiedText)?),
                )
                .await;
            }
        } else if let Some(Entry::Value(statement)) = client.portal_store().get_statement(name) {
            // The library would describe a result of no columns if a statement with no rows has parameters.
            let DescribeStatementResponse { parameters, fields, .. } =
                self.do_describe_statement(client, &statement).await?;
            let parameters = ParameterDescription::new(parameters.iter().map(Type::oid).collect());
            client.feed(PgWireBackendMessage::ParameterDescription(parameters)).await?;
            return send_describe_response(client, &DescribePortalResponse::new(fields)).await;
        }
        self._on_describe(client, message).await
    }

    async fn do_describe_statement<C>(
        &self,
        client: &mut C,
        statement: &StoredStatement<Prepared>,
    ) -> PgWireResult<DescribeStatementResponse>
    where
        C: ClientInfo + ClientPortalStore + Sink<PgWireBackendMessage> + Unpin + Send + Sync,
        C::PortalStore: PortalStore<Statement = Prepared>,
        C::Error: Debug,
        PgWireError: From<C::Error>,
    {
        let work = async { parameters::describe(statement, &*self.session.lock().await).await };
        let description = self.limit(client).await.on(work).await?;
        if let Some(schema) = description.result {
            statement.statement.described.get_or_init(|| schema);
        }
        Ok(DescribeStatementResponse::new(
            description.parameters,
            Parser.get_result_schema(&statement.statement, None)?,
        ))
    }

    /// The query runs now, so that it is planned once and its columns are sure to be those of its rows.
    async fn do_describe_portal<C>(
        &self,
        client: &mut C,
        portal: &Portal<Prepared>,
    ) -> PgWireResult<DescribePortalResponse>
    where
        C: ClientInfo + ClientPortalStore + Sink<PgWireBackendMessage> + Unpin + Send + Sync,
        C::PortalStore: PortalStore<Statement = Prepared>,
        C::Error: Debug,
        PgWireError: From<C::Error>,
    {
        self.limit(client).await.on(self.start(client, portal, true)).await?;
        let columns =
            self.take_rows(portal, 0).await.map(|(rows, ..)| fields(&rows.schema, &portal.result_column_format));
        Ok(DescribePortalResponse::new(columns.transpose()?.unwrap_or_default()))
    }

    async fn on_execute<C>(&self, client: &mut C, message: Execute) -> PgWireResult<()>
    where
        C: ClientInfo + ClientPortalStore + Sink<PgWireBackendMessage> + Unpin + Send + Sync,
        C::PortalStore: PortalStore<Statement = Prepared>,
        C::Error: Debug,
        PgWireError: From<C::Error>,
    {
        let Some(Entry::Value(portal)) =
            client.portal_store().get_portal(message.name.as_deref().unwrap_or(DEFAULT_NAME))
        else {
            return self._on_execute(client, message).await;
        };
        let most = usize::try_from(message.max_rows).ok().filter(|most| *most > 0).unwrap_or(usize::MAX);
        self.limit(client).await.on(self.do_query(client, &portal, most)).await.map(drop)
    }

    /// Sends its response itself.
    async fn do_query<C>(&self, client: &mut C, portal: &Portal<Prepared>, most: usize) -> PgWireResult<Response>
    where
        C: ClientInfo + ClientPortalStore + Sink<PgWireBackendMessage> + Unpin + Send + Sync,
        C::PortalStore: PortalStore<Statement = Prepared>,
        C::Error: Debug,
        PgWireError: From<C::Error>,
    {
        if let Some(tag) = self.start(client, portal, false).await? {
            send_execution_response(client, tag).await?;
        } else if let Some((rows, tag, has_more)) = self.take_rows(portal, most).await {
            let sent = send_rows(client, rows, &portal.result_column_format).await?;
            if has_more {
                client.feed(PgWireBackendMessage::PortalSuspended(PortalSuspended::new())).await?;
            } else {
                send_execution_response(client, Tag::new(tag).with_rows(sent)).await?;
            }
        }
        Ok(Response::EmptyQuery)
    }

    async fn on_sync<C>(&self, client: &mut C, _: extendedquery::Sync) -> PgWireResult<()>
    where
        C: ClientInfo + ClientPortalStore + Sink<PgWireBackendMessage> + Unpin + Send + Sync,
        C::PortalStore: PortalStore<Statement = Prepared>,
        C::Error: Debug,
        PgWireError: From<C::Error>,
    {
        if client.transaction_status() == TransactionStatus::Idle {
            client.portal_store().clear_portals();
        }
        self.forget_closed_portals().await;
        send_ready_for_query(client, client.transaction_status()).await
    }
}
