//! Serves the store to browsers, and to BI tools over the PostgreSQL protocol.

mod confined;

#[cfg(feature = "postgres")]
mod postgres;
mod web;

use std::net::{SocketAddr, ToSocketAddrs};

use tokio::net::TcpListener;

pub(crate) use confined::{CONFINED_COMMAND, Confinement, answer_confined};
pub(crate) use web::Options as WebOptions;

use crate::api::Engines;
use crate::error::{Error, Result};

pub(crate) struct Listener {
    socket: std::net::TcpListener,
    pub(crate) address: SocketAddr,
}

impl Listener {
    /// `flag` is the one that chooses the port.
    pub(crate) fn bind(host: &str, port: u16, flag: &str) -> Result<Self> {
        let bind = || {
            // `localhost` stands for two addresses, and more clients try the older one.
            let found = (host.trim_matches(['[', ']']), port).to_socket_addrs()?.min_by_key(SocketAddr::is_ipv6);
            let socket = std::net::TcpListener::bind(Vec::from_iter(found).as_slice())?;
            socket.set_nonblocking(true)?;
            Ok(Self { address: socket.local_addr()?, socket })
        };
        bind().map_err(|cause: std::io::Error| {
            Error::new(format!("cannot listen on {host}:{port}"))
                .found(cause.to_string())
                .help(format!("choose another {flag}, or an address of this machine for --bind"))
        })
    }
}

/// Serves until the process is asked to stop. `postgres` comes with its password.
pub(crate) fn run(engines: Engines, web: (Listener, WebOptions), postgres: Option<(Listener, &str)>) -> Result<()> {
    engines.runtime.block_on(async {
        let adopt = |socket| {
            TcpListener::from_std(socket).map_err(|cause| Error::new("cannot listen").found(cause.to_string()))
        };
        #[cfg(feature = "postgres")]
        if let Some((listener, password)) = postgres {
            let (token, confinement) = (postgres::Token::new(password)?, web.1.confinement.clone());
            tokio::spawn(postgres::serve(adopt(listener.socket)?, token, confinement));
        }
        let (Listener { socket, address }, options) = web;
        tokio::spawn(web::serve(adopt(socket)?, address, engines.clone(), options));
        asked_to_stop().await;
        Ok(())
    })
}

async fn asked_to_stop() {
    #[cfg(unix)]
    let terminated = async {
        use tokio::signal::unix::{SignalKind, signal};
        signal(SignalKind::terminate()).ok()?.recv().await
    };
    #[cfg(not(unix))]
    let terminated = std::future::pending::<Option<()>>();
    tokio::select! {
        Ok(()) = tokio::signal::ctrl_c() => {}
        Some(()) = terminated => {}
        else => std::future::pending().await,
    }
}
