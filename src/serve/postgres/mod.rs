//! The PostgreSQL protocol, for BI tools. Each client has a session of its own, so nothing that one
//! sets reaches another.

mod dialect;
mod read_only;

use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use datafusion_postgres::datafusion_pg_catalog::pg_catalog::context::EmptyContextProvider;
use datafusion_postgres::datafusion_pg_catalog::setup_pg_catalog;
use datafusion_postgres::hooks::cursor::CursorStatementHook;
use datafusion_postgres::hooks::set_show::SetShowHook;
use datafusion_postgres::hooks::transactions::TransactionStatementHook;
use datafusion_postgres::pgwire::api::auth::sasl::SASLAuthStartupHandler;
use datafusion_postgres::pgwire::api::auth::sasl::scram::{ScramAuth, gen_salted_password};
use datafusion_postgres::pgwire::api::auth::{
    AuthSource, DefaultServerParameterProvider, LoginInfo, Password, StartupHandler,
};
use datafusion_postgres::pgwire::api::cancel::{CancelHandler, DefaultCancelHandler};
use datafusion_postgres::pgwire::api::query::{ExtendedQueryHandler, SimpleQueryHandler};
use datafusion_postgres::pgwire::api::{ConnectionManager, PgWireServerHandlers};
use datafusion_postgres::pgwire::error::PgWireResult;
use datafusion_postgres::pgwire::tokio::process_socket;
use datafusion_postgres::{DfSessionService, QueryHook};
use tokio::net::TcpListener;
use tokio::sync::Semaphore;

use crate::engine::{CATALOG, Sessions};
use crate::error::Result;
use read_only::ReadOnly;

/// Further clients wait to be accepted.
const CLIENT_LIMIT: usize = 100;
/// SCRAM's usual count, which is also the one that the handler announces.
const SCRAM_ITERATIONS: usize = 4096;

pub(super) async fn serve(listener: TcpListener, sessions: Sessions, token: Token, time_limit: Duration) {
    let (connections, room) = (Arc::new(ConnectionManager::new()), Arc::new(Semaphore::new(CLIENT_LIMIT)));
    let token = Arc::new(token);
    while let Ok(place) = Arc::clone(&room).acquire_owned().await {
        let Ok((socket, _)) = listener.accept().await else {
            // Out of file handles, most likely, until a client leaves.
            tokio::time::sleep(Duration::from_millis(100)).await;
            continue;
        };
        let (sessions, token, connections) = (sessions.clone(), Arc::clone(&token), Arc::clone(&connections));
        tokio::spawn(async move {
            // A client that goes away, or fails to log in, concerns no one else.
            if let Ok(client) = Client::new(&sessions, time_limit, token, connections) {
                drop(process_socket(socket, None, client).await);
            }
            drop(place);
        });
    }
}

/// The password of any user name. With SCRAM it never crosses the wire.
#[derive(Debug)]
pub(super) struct Token {
    salt: Vec<u8>,
    salted: Vec<u8>,
}

impl Token {
    pub(super) fn new(password: &str) -> Result<Self> {
        let salt = super::random_token()?.into_bytes();
        Ok(Self { salted: gen_salted_password(password, &salt, SCRAM_ITERATIONS), salt })
    }
}

#[async_trait]
impl AuthSource for Token {
    async fn get_password(&self, _: &LoginInfo) -> PgWireResult<Password> {
        Ok(Password::new(Some(self.salt.clone()), self.salted.clone()))
    }
}

struct Client {
    service: Arc<DfSessionService>,
    token: Arc<Token>,
    connections: Arc<ConnectionManager>,
}

impl Client {
    fn new(
        sessions: &Sessions,
        time_limit: Duration,
        token: Arc<Token>,
        connections: Arc<ConnectionManager>,
    ) -> datafusion::common::Result<Self> {
        let context = sessions.for_client(time_limit)?;
        setup_pg_catalog(&context, CATALOG, EmptyContextProvider).map_err(|cause| *cause)?;
        dialect::add_functions(&context);
        let hooks: Vec<Arc<dyn QueryHook>> = vec![
            Arc::new(ReadOnly),
            Arc::new(CursorStatementHook),
            Arc::new(SetShowHook),
            Arc::new(TransactionStatementHook),
        ];
        Ok(Self { service: Arc::new(DfSessionService::new_with_hooks(Arc::new(context), hooks)), token, connections })
    }
}

impl PgWireServerHandlers for Client {
    fn simple_query_handler(&self) -> Arc<impl SimpleQueryHandler> {
        Arc::clone(&self.service)
    }

    fn extended_query_handler(&self) -> Arc<impl ExtendedQueryHandler> {
        Arc::clone(&self.service)
    }

    fn startup_handler(&self) -> Arc<impl StartupHandler> {
        let handler = SASLAuthStartupHandler::new(Arc::new(DefaultServerParameterProvider::default()));
        Arc::new(
            handler
                .with_scram(ScramAuth::new(self.token.clone()))
                .with_connection_manager(Arc::clone(&self.connections)),
        )
    }

    fn cancel_handler(&self) -> Arc<impl CancelHandler> {
        Arc::new(DefaultCancelHandler::new(Arc::clone(&self.connections)))
    }
}
