//! Decides who gets an answer.
//!
//! The token keeps out other users of the machine and of the network. The checks on `Host` and
//! `Origin` keep out the web pages that the user visits, which can send requests to any port, and
//! can point a name of their own at this machine in order to read the answers.

use std::net::{IpAddr, SocketAddr};
use std::sync::Arc;

use axum::extract::{Request, State};
use axum::http::uri::Authority;
use axum::http::{HeaderMap, HeaderValue, StatusCode, header};
use axum::middleware::Next;
use axum::response::{Html, IntoResponse, Response};
use subtle::ConstantTimeEq;

use crate::error::Error;
use crate::render::{html, pages};

const ON_EVERY_RESPONSE: [(&str, &str); 5] = [
    ("cache-control", "no-store"),
    ("content-security-policy", "frame-ancestors 'none'"),
    ("cross-origin-resource-policy", "same-origin"),
    ("referrer-policy", "no-referrer"),
    ("x-content-type-options", "nosniff"),
];

pub(super) struct Guard {
    bound_name: String,
    is_local: bool,
    token: Option<String>,
    /// Cookies do not keep ports apart, so the name has the port in it.
    cookie_name: String,
}

pub(super) async fn check(State(guard): State<Arc<Guard>>, request: Request, next: Next) -> Response {
    let in_address = form_urlencoded::parse(request.uri().query().unwrap_or_default().as_bytes())
        .find_map(|(name, value)| (name == "token").then(|| value.into_owned()));
    let mut response = if let Some(error) = guard.objection(request.headers()) {
        refusal(StatusCode::FORBIDDEN, &error)
    } else if guard.admits(in_address.as_deref(), request.headers()) {
        let mut response = next.run(request).await;
        response
            .headers_mut()
            .extend(in_address.and_then(|_| guard.cookie()).map(|cookie| (header::SET_COOKIE, cookie)));
        response
    } else {
        let help = "open the address that `vaisql serve` printed, which ends in ?token=";
        refusal(StatusCode::UNAUTHORIZED, &Error::new("this page needs the server's token").help(help))
    };
    for (name, value) in ON_EVERY_RESPONSE {
        response.headers_mut().insert(name, HeaderValue::from_static(value));
    }
    response
}

impl Guard {
    pub(super) fn new(bound_name: &str, address: SocketAddr, token: Option<String>) -> Self {
        let (is_local, cookie_name) = (address.ip().is_loopback(), format!("vaisql-{}", address.port()));
        Self { bound_name: bound_name.to_owned(), is_local, token, cookie_name }
    }

    fn objection(&self, headers: &HeaderMap) -> Option<Error> {
        let text = |name: &str| headers.get(name).map(|value| value.to_str().unwrap_or_default());
        let host = text("host").unwrap_or_default();
        if !host.parse().is_ok_and(|authority: Authority| !host.contains('@') && self.is_own(authority.host())) {
            let help = "use `localhost` or the machine's IP address, or start the server with this name as `--bind`";
            return Some(Error::new("the server does not go by that name").help(help));
        }
        let is_foreign =
            text("origin").is_some_and(|origin| origin.split_once("://").is_none_or(|(_, from)| from != host));
        // Another site may link here, but not load a page unseen, as an image or in a frame.
        let is_embedded = matches!(text("sec-fetch-site"), Some("cross-site" | "same-site"))
            && text("sec-fetch-dest") != Some("document");
        (is_foreign || is_embedded)
            .then(|| Error::new("the request comes from another site").help("open the page itself"))
    }

    /// The port is not checked, since a tunnel may change it. An address cannot be another's name.
    fn is_own(&self, name: &str) -> bool {
        match name.trim_matches(['[', ']']).parse::<IpAddr>() {
            Ok(address) => address.is_loopback() || !self.is_local,
            Err(_) => ["localhost", &self.bound_name].iter().any(|own| own.eq_ignore_ascii_case(name)),
        }
    }

    /// A token in the address decides by itself, so that a wrong one never seems to work.
    fn admits(&self, in_address: Option<&str>, headers: &HeaderMap) -> bool {
        let Some(token) = &self.token else { return true };
        let is_token = |given: &str| bool::from(given.as_bytes().ct_eq(token.as_bytes()));
        let values = |name| headers.get_all(name).into_iter().filter_map(|value| value.to_str().ok());
        let cookies = values(header::COOKIE)
            .flat_map(|list| list.split(';'))
            .flat_map(|it| form_urlencoded::parse(it.trim().as_bytes()));
        match in_address {
            Some(given) => is_token(given),
            None => {
                cookies.into_iter().any(|(name, value)| name == self.cookie_name && is_token(&value))
                    || values(header::AUTHORIZATION).filter_map(|value| value.strip_prefix("Bearer ")).any(is_token)
            }
        }
    }

    /// `Lax` lets an address that someone pasted into a ticket open.
    fn cookie(&self) -> Option<HeaderValue> {
        let value: String = form_urlencoded::byte_serialize(self.token.as_ref()?.as_bytes()).collect();
        format!("{}={value}; Path=/; HttpOnly; SameSite=Lax", self.cookie_name).parse().ok()
    }
}

fn refusal(status: StatusCode, error: &Error) -> Response {
    (status, Html(pages::bare(html::error(error)).into_string())).into_response()
}
