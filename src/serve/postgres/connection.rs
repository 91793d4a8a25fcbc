//! One client's connection: its login, the simple protocol, and what both protocols share.
//!
//! Rows are sent from here, and not by the library, so that the time limit and a request to cancel
//! hold until the last one.

use std::fmt::Debug;
use std::sync::{Arc, Weak};
use std::time::Duration;

use async_trait::async_trait;
use datafusion_postgres::arrow_pg::datatypes::encode_recordbatch;
use datafusion_postgres::pgwire::api::auth::StartupHandler;
use datafusion_postgres::pgwire::api::portal::{Format, PortalExecutionState};
use datafusion_postgres::pgwire::api::query::{
    SimpleQueryHandler, send_describe_response, send_execution_response, send_ready_for_query,
};
use datafusion_postgres::pgwire::api::results::{DescribePortalResponse, Response, Tag};
use datafusion_postgres::pgwire::api::store::PortalStore;
use datafusion_postgres::pgwire::api::{ClientInfo, ClientPortalStore, ConnectionHandle};
use datafusion_postgres::pgwire::error::{ErrorInfo, PgWireError, PgWireResult};
use datafusion_postgres::pgwire::messages::response::{EmptyQueryResponse, TransactionStatus};
use datafusion_postgres::pgwire::messages::simplequery::Query;
use datafusion_postgres::pgwire::messages::startup::ParameterStatus;
use datafusion_postgres::pgwire::messages::{PgWireBackendMessage, PgWireFrontendMessage};
use futures::channel::oneshot;
use futures::future::OptionFuture;
use futures::{Sink, SinkExt};
use tokio::sync::Mutex;

use super::command::{Command, split};
use super::failure;
use super::result::{Pending, fields};
use super::session::{Outcome, Session};
use super::variables::Variables;
use crate::error::{Error, ErrorKind};
use crate::serve::Confinement;

pub(super) struct Connection {
    confinement: Arc<Confinement>,
    pub(super) session: Mutex<Session>,
    pub(super) portals: Mutex<Vec<Started>>,
    /// The one that the client was last told of.
    time_zone: Mutex<String>,
}

/// A portal whose query has been run.
pub(super) struct Started {
    /// It tells the portal from a later one of the same name, and dies with it.
    pub(super) identity: Weak<Mutex<PortalExecutionState>>,
    pub(super) rows: Pending,
    pub(super) tag: &'static str,
}

/// What ends a statement early.
pub(super) struct Limit {
    time: Duration,
    when_over: Error,
    cancelled: OptionFuture<oneshot::Receiver<()>>,
}

impl Limit {
    pub(super) async fn on<T>(self, work: impl Future<Output = PgWireResult<T>>) -> PgWireResult<T> {
        tokio::select! {
            outcome = tokio::time::timeout(self.time, work) => outcome.map_err(|_| failure(self.when_over))?,
            Some(Ok(())) = self.cancelled => Err(PgWireError::QueryCanceled),
        }
    }
}

impl Connection {
    pub(super) fn new(confinement: Arc<Confinement>) -> Self {
        let session = Mutex::new(Session::new(Arc::clone(&confinement)));
        Self { confinement, session, portals: Mutex::default(), time_zone: Mutex::new("UTC".to_owned()) }
    }

    pub(super) async fn limit(&self, client: &(impl ClientInfo + Sync)) -> Limit {
        let handle = client.session_extensions().get::<Arc<ConnectionHandle>>();
        let cancelled = OptionFuture::from(handle.as_ref().map(|handle| handle.start_query())).await.into();
        let (time, when_over) = match self.session.lock().await.variables.statement_timeout() {
            Some(time) if time < self.confinement.time => {
                (time, Error::new("canceling statement due to statement timeout").of_kind(ErrorKind::Cancelled))
            }
            _ => (self.confinement.time, self.confinement.out_of_time()),
        };
        Limit { time, when_over, cancelled }
    }

    pub(super) async fn carry_out<C>(&self, client: &mut C, command: Command) -> PgWireResult<Outcome>
    where
        C: ClientInfo + ClientPortalStore + Sink<PgWireBackendMessage> + Unpin + Send + Sync,
        C::PortalStore: PortalStore,
        C::Error: Debug,
        PgWireError: From<C::Error>,
    {
        if let Command::Deallocate(name) = &command {
            client.portal_store().rm_statement(name);
        }
        let layout = if let Command::Copy { layout, .. } = &command { Some(layout.clone()) } else { None };
        let mut session = self.session.lock().await;
        let outcome = session.carry_out(command, client.transaction_status() == TransactionStatus::Error).await?;
        client.set_transaction_status(session.status());
        let (mut told, zone) = (self.time_zone.lock().await, session.variables.get("timezone"));
        if *told != zone {
            zone.clone_into(&mut told);
            let status = ParameterStatus::new("TimeZone".to_owned(), zone.to_owned());
            client.feed(PgWireBackendMessage::ParameterStatus(status)).await?;
        }
        Ok(match (outcome, layout) {
            (Outcome::Rows(rows, _), Some(layout)) => {
                Outcome::Done(Tag::new("COPY").with_rows(layout.send(client, rows).await?))
            }
            (outcome, _) => outcome,
        })
    }
}

/// Returns how many rows there were.
pub(super) async fn send_rows<C>(client: &mut C, mut rows: Pending, format: &Format) -> PgWireResult<usize>
where
    C: Sink<PgWireBackendMessage> + Unpin,
    PgWireError: From<C::Error>,
{
    let (fields, count) = (Arc::new(fields(&rows.schema, format)?), rows.rows());
    while let Some(batch) = rows.next_batch() {
        for row in encode_recordbatch(Arc::clone(&fields), batch) {
            client.feed(PgWireBackendMessage::DataRow(row?)).await?;
        }
        tokio::task::yield_now().await;
    }
    Ok(count)
}

#[async_trait]
impl SimpleQueryHandler for Connection {
    async fn on_query<C>(&self, client: &mut C, query: Query) -> PgWireResult<()>
    where
        C: ClientInfo + ClientPortalStore + Sink<PgWireBackendMessage> + Unpin + Send + Sync,
        C::PortalStore: PortalStore,
        C::Error: Debug,
        PgWireError: From<C::Error>,
    {
        self.do_query(client, &query.query).await?;
        send_ready_for_query(client, client.transaction_status()).await
    }

    /// Sends each response itself, so none is left to return.
    async fn do_query<C>(&self, client: &mut C, sql: &str) -> PgWireResult<Vec<Response>>
    where
        C: ClientInfo + ClientPortalStore + Sink<PgWireBackendMessage> + Unpin + Send + Sync,
        C::PortalStore: PortalStore,
        C::Error: Debug,
        PgWireError: From<C::Error>,
    {
        let statements = split(sql);
        if statements.is_empty() {
            client.feed(PgWireBackendMessage::EmptyQueryResponse(EmptyQueryResponse::new())).await?;
        }
        for statement in statements {
            let limit = self.limit(client).await;
            let work = async {
                let tag = match self.carry_out(client, Command::parse(statement)?).await? {
                    Outcome::Done(tag) => tag,
                    Outcome::Rows(rows, tag) => {
                        let columns = DescribePortalResponse::new(fields(&rows.schema, &Format::UnifiedText)?);
                        send_describe_response(client, &columns).await?;
                        Tag::new(tag).with_rows(send_rows(client, rows, &Format::UnifiedText).await?)
                    }
                };
                send_execution_response(client, tag).await
            };
            limit.on(work).await?;
        }
        Ok(Vec::new())
    }
}

/// Takes a client's settings, and leaves its password to another handler.
pub(super) struct Login<H> {
    pub(super) password: H,
    pub(super) connection: Arc<Connection>,
}

#[async_trait]
impl<H: StartupHandler> StartupHandler for Login<H> {
    async fn on_startup<C>(&self, client: &mut C, message: PgWireFrontendMessage) -> PgWireResult<()>
    where
        C: ClientInfo + Sink<PgWireBackendMessage> + Unpin + Send + Sync,
        C::Error: Debug,
        PgWireError: From<C::Error>,
    {
        // Only a fatal error closes the connection. After any other, it would take queries.
        let fatal = |error| {
            let mut info = ErrorInfo::from(error);
            "FATAL".clone_into(&mut info.severity);
            PgWireError::UserError(Box::new(info))
        };
        if let PgWireFrontendMessage::Startup(startup) = &message {
            self.connection.session.lock().await.variables = Variables::at_login(&startup.parameters).map_err(fatal)?;
        }
        self.password.on_startup(client, message).await.map_err(fatal)
    }
}
