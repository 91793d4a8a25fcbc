//! `vaisql serve`, which takes the flags of AMD's `aianalyzer`.

pub(super) mod scratch;

use std::net::SocketAddr;
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::ingest::Facts;
use super::{Context, Status, console, progress};
use crate::error::{Error, Result};
use crate::serve::{self, Confinement, Listener, WebOptions};
use scratch::Scratch;

const TOKEN_VARIABLE: &str = "VAISQL_TOKEN";

#[derive(clap::Args)]
#[command(version, display_name = "vaisql", disable_version_flag = true)]
pub(super) struct Arguments {
    /// A capture, a design folder, or a folder of reports from `vaisql profile` [default: the store]
    pub(super) logdir: Option<PathBuf>,
    /// The address to listen on
    #[arg(short, long, value_name = "HOST", default_value = "localhost")]
    bind: String,
    /// The port for the web pages. 0 picks a free one
    #[arg(short, long, default_value_t = 8000)]
    port: u16,
    /// Do not open a browser
    #[arg(short, long)]
    no_browser: bool,
    /// What a client must know. An empty one lets everybody in [default: a random one]
    #[arg(short, long, env = TOKEN_VARIABLE, hide_env_values = true)]
    token: Option<String>,
    /// Speak the PostgreSQL protocol too, on this port, with the token as the password
    #[arg(long, value_name = "PORT")]
    pg_port: Option<u16>,
    /// How long a query from the SQL page or a PostgreSQL client may run
    #[arg(long, value_name = "TIME", default_value = "30s", value_parser = humantime::parse_duration)]
    query_timeout: Duration,
    #[command(flatten)]
    facts: Facts,
    /// Print version
    #[arg(short, long, action = clap::ArgAction::Version)]
    version: (),
}

pub(super) fn run(context: &Context, arguments: Arguments) -> Result<Status> {
    let (Arguments { bind, port, pg_port, .. }, reading) = (&arguments, arguments.facts.clone().options());
    let token = arguments.token.clone().map_or_else(crate::secret::random_token, Ok)?;
    if pg_port.is_some() && !cfg!(feature = "postgres") {
        return Err(
            Error::new("this build cannot speak the PostgreSQL protocol").help("build it with the feature `postgres`")
        );
    }
    if token.is_empty() && pg_port.is_some() {
        return Err(Error::new("the PostgreSQL protocol needs a password")
            .help("give --token a value, or leave it out for a random one"));
    }
    let web = Listener::bind(bind, *port, "--port")?;
    let postgres = pg_port.map(|port| Listener::bind(bind, port, "--pg-port")).transpose()?;
    let scratch = Scratch::new()?;
    let (store, run) = match &arguments.logdir {
        Some(path) => progress::while_showing(context, std::slice::from_ref(path), |store| {
            store.open_logdir(path, &reading, scratch.path())
        })?,
        None if reading.says_how_to_read() => {
            return Err(Error::new("these options say how to read a capture, and none is given")
                .help("name its zip or folder, or leave them out"));
        }
        None => (context.store.clone(), None),
    };
    let engines = store.engines()?;

    let place = |address: SocketAddr| match bind.parse() {
        _ if address.ip().is_unspecified() => format!("localhost:{}", address.port()),
        Ok(ip) => SocketAddr::new(ip, address.port()).to_string(),
        Err(_) => format!("{bind}:{}", address.port()),
    };
    let page = format!("http://{}/dashboard", place(web.address));
    let encoded = form_urlencoded::byte_serialize(token.as_bytes()).collect::<String>().replace('+', "%20");
    let address = if token.is_empty() { page.clone() } else { format!("{page}?token={encoded}") };
    // A service is given its token in the environment, and its output goes to a log.
    let is_secret = !token.is_empty() && std::env::var(TOKEN_VARIABLE).is_ok_and(|stated| stated == token);
    let mut lines = if is_secret { format!("{page}?token=${TOKEN_VARIABLE}\n") } else { format!("{address}\n") };
    if let Some(listener) = &postgres {
        let password = if is_secret { String::new() } else { format!(":{encoded}") };
        lines += &format!("postgresql://vaisql{password}@{}/vaisql\n", place(listener.address));
    }
    if token.is_empty() {
        console::tell("warning: there is no token, so anyone who can reach the port can read every run\n");
    }
    if !web.address.ip().is_loopback() {
        console::tell("warning: other machines can connect, and nothing is encrypted\n");
    }
    console::unless_closed(context.console.print(&lines))?;
    console::tell("Serving read-only. Ctrl-C stops.\n");
    if !arguments.no_browser && open_browser(&address, scratch.path()).is_err() {
        console::tell("No browser could be started; open the address above in one.\n");
    }

    let confinement =
        Confinement::new(store.path(), scratch.path(), store.options.clone(), arguments.query_timeout).into();
    let web_token = Some(token.clone()).filter(|token| !token.is_empty());
    let options = WebOptions { host: bind.clone(), token: web_token, run, confinement };
    serve::run(engines, (web, options), postgres.map(|listener| (listener, token.as_str()))).map(|()| Status::Done)
}

/// Anyone on the machine can read a command line, so the browser is given a private file that leads to the address.
fn open_browser(address: &str, scratch: &Path) -> std::io::Result<()> {
    let page = maud::html! {
        (maud::DOCTYPE)
        meta http-equiv="refresh" content={ "0; url=" (address) };
        title { "vaisql" }
        a href=(address) { "Open vaisql" }
    };
    let path = scratch.join("open.html");
    std::fs::write(&path, page.into_string()).and_then(|()| open::that_detached(&path))
}
