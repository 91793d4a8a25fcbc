//! `vaisql serve`.

use super::{Context, Status, console};
use crate::error::{Error, Result};
use crate::serve::{self, PostgresServer};

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// Speak the PostgreSQL protocol on this port. 0 picks a free one
    #[arg(long, value_name = "PORT")]
    pg_port: u16,
    /// The address to listen on
    #[arg(short, long, value_name = "HOST", default_value = "127.0.0.1")]
    bind: String,
    /// The password, for any user name [default: a random one]
    #[arg(short, long, env = "VAISQL_TOKEN", hide_env_values = true)]
    token: Option<String>,
}

pub(super) fn run(context: &Context, arguments: Arguments) -> Result<Status> {
    if arguments.token.as_deref() == Some("") {
        return Err(Error::new("the PostgreSQL protocol needs a password")
            .help("give --token a value, or leave it out for a random one"));
    }
    // A token that the user chose is not repeated, since this line may end up in a log.
    let (is_random, token) = (arguments.token.is_none(), arguments.token.map_or_else(serve::random_token, Ok)?);
    let server = PostgresServer::bind(context.engine()?, &arguments.bind, arguments.pg_port, &token)?;
    let (address, password) = (server.address()?, if is_random { format!(":{token}") } else { String::new() });
    if !address.ip().is_loopback() {
        console::tell("warning: other machines can connect, and queries and results are not encrypted\n");
    }
    context.console.print(&format!("postgresql://vaisql{password}@{address}/vaisql\n"))?;
    console::tell("Serving the store read-only. Ctrl-C stops.\n");
    server.run();
    Ok(Status::Done)
}
