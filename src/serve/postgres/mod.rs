//! The PostgreSQL protocol, for BI tools. Each client has a session of its own, so nothing that one
//! sets reaches another.

mod command;
mod connection;
mod copy;
mod errors;
mod extended;
mod parameters;
mod result;
mod session;
mod variables;

use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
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
use tokio::net::TcpListener;
use tokio::sync::Semaphore;

use super::Confinement;
use crate::error::Result;
use connection::{Connection, Login};
use errors::{failure, refusal, unsupported};

/// Further clients wait to be accepted.
const CLIENT_LIMIT: usize = 100;
/// SCRAM's usual count, which is also the one that the handler announces.
const SCRAM_ITERATIONS: usize = 4096;

pub(super) async fn serve(listener: TcpListener, token: Token, confinement: Arc<Confinement>) {
    let (connections, room) = (Arc::new(ConnectionManager::new()), Arc::new(Semaphore::new(CLIENT_LIMIT)));
    let token = Arc::new(token);
    while let Ok(place) = Arc::clone(&room).acquire_owned().await {
        let Ok((socket, _)) = listener.accept().await else {
            // Out of file handles, most likely, until a client leaves.
            tokio::time::sleep(Duration::from_millis(100)).await;
            continue;
        };
        let connection = Arc::new(Connection::new(Arc::clone(&confinement)));
        let client = Client { connection, token: Arc::clone(&token), connections: Arc::clone(&connections) };
        tokio::spawn(async move {
            // A client that goes away, or fails to log in, concerns no one else.
            drop(process_socket(socket, None, client).await);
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
        let salt = crate::secret::random_token()?.into_bytes();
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
    connection: Arc<Connection>,
    token: Arc<Token>,
    connections: Arc<ConnectionManager>,
}

impl PgWireServerHandlers for Client {
    fn simple_query_handler(&self) -> Arc<impl SimpleQueryHandler> {
        Arc::clone(&self.connection)
    }

    fn extended_query_handler(&self) -> Arc<impl ExtendedQueryHandler> {
        Arc::clone(&self.connection)
    }

    fn startup_handler(&self) -> Arc<impl StartupHandler> {
        let password = SASLAuthStartupHandler::new(Arc::new(DefaultServerParameterProvider::default()))
            .with_scram(ScramAuth::new(self.token.clone()))
            .with_connection_manager(Arc::clone(&self.connections));
        Arc::new(Login { password, connection: Arc::clone(&self.connection) })
    }

    fn cancel_handler(&self) -> Arc<impl CancelHandler> {
        Arc::new(DefaultCancelHandler::new(Arc::clone(&self.connections)))
    }
}
