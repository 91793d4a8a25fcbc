//! The web server. Every request is a GET, passes `guard`, and changes nothing.

mod guard;

use std::net::SocketAddr;
use std::sync::Arc;

use axum::Router;
use axum::extract::State;
use axum::http::{StatusCode, Uri, header};
use axum::response::{Html, IntoResponse, Redirect, Response};
use axum::routing::get;
use tokio::net::TcpListener;
use tokio::sync::Semaphore;

use super::confined::{Answer, Confinement, Purpose, Query};
use crate::api::{Engines, Rows, RunId};
use crate::error::{Error, Result};
use crate::render::pages::{self, Parameters, Tab};
use crate::render::{self, Page};
use guard::Guard;

/// Further requests wait, so that a few tabs cannot take the whole machine.
const REQUESTS_AT_ONCE: usize = 4;
const ROWS_ON_A_PAGE: usize = 1000;
const ROWS_IN_A_DOWNLOAD: usize = 1_000_000;
const RESULT_BYTES: usize = 256 << 20;

pub(crate) struct Options {
    /// As the user gave it.
    pub(crate) host: String,
    pub(crate) token: Option<String>,
    /// The run that the dashboard opens with. Without one it lists the runs.
    pub(crate) run: Option<RunId>,
    pub(crate) confinement: Arc<Confinement>,
}

struct Server {
    engines: Engines,
    options: Options,
    room: Arc<Semaphore>,
}

pub(super) async fn serve(listener: TcpListener, address: SocketAddr, engines: Engines, options: Options) {
    let guard = Arc::new(Guard::new(&options.host, address, options.token.clone()));
    let server = Arc::new(Server { engines, options, room: Arc::new(Semaphore::new(REQUESTS_AT_ONCE)) });
    let routes = Router::new().fallback(get(respond)).with_state(server);
    // It retries when a connection cannot be accepted, and so never ends.
    drop(axum::serve(listener, routes.layer(axum::middleware::from_fn_with_state(guard, guard::check))).await);
}

async fn respond(State(server): State<Arc<Server>>, uri: Uri) -> Response {
    let parameters = form_urlencoded::parse(uri.query().unwrap_or_default().as_bytes()).into_owned().collect();
    // The work keeps its place even if the client leaves.
    let place = Arc::clone(&server.room).acquire_owned().await;
    let path = uri.path().to_owned();
    let work = tokio::task::spawn_blocking(move || (server.respond(&uri, parameters), place).0);
    match work.await {
        Ok(Ok(response)) => response,
        Ok(Err(error)) => failure(StatusCode::BAD_REQUEST, &error, &path),
        Err(_) => failure(
            StatusCode::INTERNAL_SERVER_ERROR,
            &Error::new("the page could not be made").help("this is a bug; please report it with the address"),
            &path,
        ),
    }
}

impl Server {
    fn respond(&self, uri: &Uri, mut parameters: Parameters) -> Result<Response> {
        let path = uri.path();
        let page = path
            .strip_suffix('/')
            .and_then(|it| it.strip_prefix('/'))
            .filter(|it| *it == "dashboard" || Tab::at(it).is_some());
        if let Some(page) = page {
            return Ok(Redirect::to(&format!("../{page}?{}", uri.query().unwrap_or_default())).into_response());
        }
        parameters.retain(|_, value| !value.trim().is_empty());
        let sql = parameters.get("q").cloned();
        let tab = match path.trim_start_matches('/') {
            "sql.csv" => return self.download(&sql.unwrap_or_default()),
            "" | "dashboard" => Some(if self.options.run.is_some() { Tab::Overview } else { Tab::Runs }),
            path => Tab::at(path),
        };
        let Some(tab) = tab else {
            return Ok(failure(StatusCode::NOT_FOUND, &Error::new(format!("there is no page at {path}")), path));
        };
        if let Some(run) = &self.options.run {
            parameters.entry("run".to_owned()).or_insert_with(|| run.to_string());
        }
        let answer = sql.filter(|_| tab == Tab::Sql).map(|sql| {
            let (rows, has_more) = self.ask(&sql, ROWS_ON_A_PAGE)?;
            Ok((Page::read(rows)?, has_more))
        });
        Ok(Html(pages::serve(&self.engines, tab, &parameters, answer.as_ref())?.into_string()).into_response())
    }

    /// A file that silently lacked rows would be worse than none.
    fn download(&self, sql: &str) -> Result<Response> {
        let (rows, has_more) = self.ask(sql, ROWS_IN_A_DOWNLOAD)?;
        if has_more {
            return Err(Error::new("the result has over a million rows, the limit for a download")
                .help("add a LIMIT, or run it with `vaisql query --format csv`"));
        }
        let headers = [
            (header::CONTENT_TYPE, "text/csv; charset=utf-8"),
            (header::CONTENT_DISPOSITION, "attachment; filename=\"result.csv\""),
        ];
        Ok((headers, render::csv(rows)?).into_response())
    }

    /// The first rows of a client's own query, and whether there are more.
    fn ask(&self, sql: &str, most_rows: usize) -> Result<(Rows<'static>, bool)> {
        let confinement = &self.options.confinement;
        let purpose = Purpose::Browser { most_rows: most_rows + 1, most_bytes: RESULT_BYTES };
        let query =
            Query { sql: sql.to_owned(), options: confinement.options.clone(), purpose, variables: Default::default() };
        let Answer { schema, batches, .. } = self.engines.runtime.block_on(confinement.run(&query))?;
        let has_more = batches.iter().map(|batch| batch.num_rows()).sum::<usize>() > most_rows;
        Ok((Rows::from_batches(schema, batches).first(most_rows), has_more))
    }
}

fn failure(status: StatusCode, error: &Error, path: &str) -> Response {
    (status, Html(pages::failure(error, path).into_string())).into_response()
}
