//! A running `vaisql serve`, and the least of HTTP clients.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::Child;

use crate::sandbox::Sandbox;

pub(crate) struct Server {
    process: Child,
    /// The dashboard's address, and then the PostgreSQL one if it was asked for.
    pub(crate) addresses: Vec<String>,
    pub(crate) sandbox: Sandbox,
}

#[derive(Debug)]
pub(crate) struct Response {
    pub(crate) status: u16,
    pub(crate) head: String,
    pub(crate) body: String,
}

pub(crate) const RUN_PAGES: [&str; 8] =
    ["overview", "model", "partitioning", "insights", "performance", "layer", "boundness", "hardware"];

impl Response {
    /// What a page shows, without its styles and scripts.
    pub(crate) fn content(&self) -> &str {
        let body = self.body.split_once("<body>").unwrap().1;
        body.split_once("<script type=\"module\"").map_or(body, |(content, _)| content)
    }

    /// The same, less each panel's SQL, which may name any file.
    pub(crate) fn shown(&self) -> String {
        regex::Regex::new("(?s)<details class=\"sql\">.*?</details>")
            .unwrap()
            .replace_all(self.content(), "")
            .into_owned()
    }

    /// What is shown in one panel.
    #[track_caller]
    pub(crate) fn panel(&self, name: &str) -> String {
        let shown = self.shown();
        let (_, rest) = shown.split_once(&format!("id=\"{name}\">")).unwrap_or_else(|| panic!("no {name} in {shown}"));
        rest.split_once("</section>").unwrap().0.to_owned()
    }
}

impl Server {
    /// Both builds of the demonstration, as `baseline` and `candidate`.
    pub(crate) fn of_the_demonstration(arguments: &[&str]) -> Self {
        let sandbox = Sandbox::new();
        for run in ["baseline", "candidate"] {
            sandbox.ok(&format!("ingest @fixtures/demo/{run} --merge --run {run} --model demo"));
        }
        Self::start(sandbox, arguments)
    }

    pub(crate) fn start(sandbox: Sandbox, arguments: &[&str]) -> Self {
        let mut process = sandbox.command(&[&["serve", "-n", "-p", "0"], arguments].concat()).spawn().unwrap();
        let lines = BufReader::new(process.stdout.take().unwrap()).lines().map(Result::unwrap);
        let addresses: Vec<String> = lines.take(1 + usize::from(arguments.contains(&"--pg-port"))).collect();
        let mut server = Self { process, addresses, sandbox };
        assert!(!server.addresses.is_empty(), "{}", server.stop());
        server
    }

    pub(crate) fn host(&self) -> &str {
        self.addresses[0].split('/').nth(2).unwrap()
    }

    pub(crate) fn token(&self) -> &str {
        self.addresses[0].split_once("token=").map_or("", |(_, token)| token)
    }

    /// With the token.
    pub(crate) fn get(&self, path: &str) -> Response {
        self.request(&format!("GET {path}"), &[&format!("Authorization: Bearer {}", self.token())])
    }

    /// `start` is the method and the path. `Host` is the server's own unless it is given.
    pub(crate) fn request(&self, start: &str, headers: &[&str]) -> Response {
        let own = format!("Host: {}", self.host());
        let host = (!headers.iter().any(|header| header.starts_with("Host:"))).then_some(own.as_str());
        let headers: String = headers.iter().copied().chain(host).map(|header| format!("{header}\r\n")).collect();
        let (mut stream, mut text) = (TcpStream::connect(self.host()).unwrap(), String::new());
        stream.write_all(format!("{start} HTTP/1.1\r\n{headers}Connection: close\r\n\r\n").as_bytes()).unwrap();
        stream.read_to_string(&mut text).unwrap();
        let (head, body) = text.split_once("\r\n\r\n").unwrap();
        Response { status: head[9..12].parse().unwrap(), head: head.to_owned(), body: body.to_owned() }
    }

    /// What it wrote to standard error.
    pub(crate) fn stop(&mut self) -> String {
        drop(self.process.kill());
        drop(self.process.wait());
        self.process.stderr.take().and_then(|errors| std::io::read_to_string(errors).ok()).unwrap_or_default()
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.stop();
    }
}
