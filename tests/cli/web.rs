//! The web server without a browser: who gets an answer, what SQL may do, and what it serves.

use crate::sandbox::{Sandbox, assert_contains, project};
use crate::server::{RUN_PAGES, Response, Server};
use crate::synthetic::{ep_report, session_of, vaiml_file};

fn with_one_layer(arguments: &[&str]) -> Server {
    Server::start(Sandbox::with_capture(&[("t.json", &vaiml_file(&[&[1234]]))]), arguments)
}

fn download(server: &Server, sql: &str) -> Response {
    server.get(&format!("/sql.csv?q={}", form_urlencoded::byte_serialize(sql.as_bytes()).collect::<String>()))
}

#[test]
fn every_route_needs_the_token_which_moves_to_a_cookie() {
    let server = with_one_layer(&[]);
    let (token, port) = (server.token(), server.host().rsplit(':').next().unwrap());
    assert_eq!(server.addresses[0], format!("http://localhost:{port}/dashboard?token={token}"));
    assert_eq!(token.len(), 32);
    let routes = [
        "",
        "dashboard",
        "runs",
        "compare",
        "sql",
        "sql.csv",
        "favicon.ico",
        "vaisql.json",
        "../vaisql-data/vaisql.json",
    ];
    let wrong_cookies = [format!("Cookie: vaisql-{port}={token}0"), format!("Cookie: vaisql-1={token}")];
    for route in routes.into_iter().chain(RUN_PAGES) {
        let attempts = [
            ("", "Accept: */*"),
            ("&token=", "Accept: */*"),
            ("", "Authorization: Bearer x"),
            ("", &wrong_cookies[0]),
            ("", &wrong_cookies[1]),
        ];
        for (query, header) in attempts.into_iter().chain([(&format!("&token={}", &token[1..])[..], "Accept: */*")]) {
            let response = server.request(&format!("GET /{route}?q=SELECT+*+FROM+runs{query}"), &[header]);
            assert_eq!(response.status, 401, "{route} {query} {header}");
            assert!(!response.content().contains("capture") && !response.head.contains("set-cookie"));
        }
    }
    let first = server.request(&format!("GET /dashboard?token={token}"), &[]);
    assert_contains(
        &first.head,
        &["200 OK", &format!("set-cookie: vaisql-{port}={token}; Path=/; HttpOnly; SameSite=Lax"), "frame-ancestors"],
    );
    assert!(!first.body.contains(token));
    assert_eq!(server.request("GET /runs", &[&format!("Cookie: other=1; vaisql-{port}={token}")]).status, 200);
    assert_eq!(server.request(&format!("POST /sql?token={token}"), &[]).status, 405);
    assert_eq!(server.get("/../vaisql-data/vaisql.json").status, 404);
}

#[test]
fn foreign_hosts_and_origins_are_refused_even_with_no_token() {
    let mut server = with_one_layer(&["--token", ""]);
    assert!(server.addresses[0].ends_with("/dashboard"));
    let status = |headers: &[&str]| server.request("GET /sql", headers).status;
    for header in [
        "Host: example.test",
        "Host: localhost.example.test:80",
        "Host: a@localhost",
        "Host: 192.0.2.1",
        "Host:",
        "Origin: http://example.test",
        "Origin: http://localhost:1",
        "Origin: null",
    ] {
        assert_eq!(status(&[header]), 403, "{header}");
    }
    assert_eq!(status(&["Sec-Fetch-Site: cross-site", "Sec-Fetch-Dest: image"]), 403);
    assert_eq!(status(&["Sec-Fetch-Site: cross-site", "Sec-Fetch-Dest: document"]), 200);
    for header in ["Host: 127.0.0.1:9000", "Host: [::1]:9000", &format!("Origin: http://{}", server.host())] {
        assert_eq!(status(&[header]), 200, "{header}");
    }
    assert_contains(&server.stop(), &["warning: there is no token"]);
}

#[test]
fn sql_reads_the_store_and_nothing_else() {
    let server = with_one_layer(&[]);
    assert_eq!(
        download(&server, "SELECT layer, cycles, '=1+1' AS text FROM layer_executions;").body,
        "layer,cycles,text\nid_1,1234,'=1+1\n"
    );
    server.sandbox.write("secret.csv", "word\nhidden\n");
    for sql in [
        "COPY (SELECT 1) TO 'out.csv'",
        "EXPLAIN ANALYZE COPY (SELECT 1) TO 'out.csv'",
        "CREATE EXTERNAL TABLE t STORED AS CSV LOCATION 'secret.csv'",
        "SELECT * FROM 'secret.csv'",
        "SELECT 1 INTO t",
        "SELECT 1; COPY (SELECT 1) TO 'out.csv'",
        "INSERT INTO run_members VALUES ('a', 'a', 0)",
        "SET datafusion.runtime.memory_limit = '100G'",
        "",
    ] {
        let response = download(&server, sql);
        assert!(response.status == 400 && !response.content().contains("hidden"), "{sql}: {response:?}");
    }
    assert!(!server.sandbox.path("out.csv").exists());
    assert_contains(
        server.get("/sql?q=SELECT+layr+FROM+layers").content(),
        &["<mark>layr</mark>", "did you mean layer?"],
    );
}

#[test]
fn a_query_ends_at_the_limits_of_rows_memory_and_time_and_the_server_goes_on() {
    let server = with_one_layer(&["--memory-limit", "256M", "--query-timeout", "10min"]);
    let page = server.get("/sql?q=SELECT+*+FROM+range(1000000000000)");
    assert_contains(page.content(), &["The first 1,000 rows", ">999<"]);
    assert_contains(download(&server, "SELECT * FROM range(1000001)").content(), &["over a million rows"]);
    // The engine's own limit does not count what a function allocates.
    assert_contains(
        download(&server, "SELECT length(repeat('ab' || value, 300000)) FROM range(800)").content(),
        &["more memory"],
    );
    assert_eq!(download(&server, "SELECT 6 * 7 AS n").body, "n\n42\n");

    let server = with_one_layer(&["--query-timeout", "1s"]);
    let endless = "WITH RECURSIVE t(n) AS (SELECT 1 UNION ALL SELECT n FROM t) SELECT count(*) FROM t";
    assert_contains(download(&server, endless).content(), &["ran for over 1s", "--query-timeout"]);
    server.sandbox.ok("tag capture still=writable");
}

#[test]
fn markup_from_a_capture_stays_text_on_every_page() {
    let name = "<script>alert('x')</script><img src=x onerror=y>";
    let graph = ep_report(&[(name, name, "CPU", &["in"]), ("out", "Conv", "NPU", &[name])], &[], 1);
    let sandbox = Sandbox::with_capture(&[("p.json", &session_of(&[(name, name, 500)])), ("r.json", &graph)]);
    assert_eq!(
        sandbox.run_with_input(&["tag", "capture", &format!("model={name}"), &format!("note={name}")], "").status,
        0
    );
    let server = Server::start(sandbox, &[]);
    for path in ["runs", "compare?base=capture", "sql?q=SELECT+*+FROM+layers", "overview?run=%3Cscript%3Ealert("]
        .into_iter()
        .chain(RUN_PAGES)
    {
        let page = server.get(&format!("/{path}"));
        assert!(!page.body.contains("<script>") && !page.body.contains("<img src=x"), "{path}");
        assert_contains(page.content(), &["&lt;script&gt;alert("]);
    }
}

#[test]
fn a_page_with_no_data_names_the_setting_and_a_wrong_address_says_why() {
    let server = with_one_layer(&[]);
    // Two runs with no model are not compared unasked.
    server.sandbox.ok("ingest @fixtures/onnxruntime/convnet.json");
    assert_contains(server.get("/compare").content(), &["Choose two runs", "--model"]);
    server.sandbox.ok("rm convnet");
    for (page, setting) in
        [("partitioning", "XLNX_ONNX_EP_REPORT_FILE"), ("insights", "--design"), ("boundness", "compute_io_bound")]
    {
        assert_contains(server.get(&format!("/{page}")).content(), &[setting]);
    }
    assert_contains(server.get("/overview?run=captur").content(), &["did you mean capture?"]);
    assert_contains(server.get("/performance?inference=x").content(), &["has no inference x"]);
    assert_contains(server.get("/performance?inference=7").content(), &["has no inference 7", "from 0 to 0"]);

    let empty = Server::start(Sandbox::new(), &[]);
    assert_contains(empty.get("/dashboard").content(), &["holds no runs"]);
    assert_eq!(["/sql", "/compare"].map(|page| empty.get(page).status), [200, 200]);
    empty
        .sandbox
        .fails(&format!("serve -n -p {}", empty.host().rsplit(':').next().unwrap()), &["cannot listen", "--port"]);
    assert_contains(&empty.sandbox.ok("serve -v"), &["vaisql ", env!("CARGO_PKG_VERSION")]);
}

#[test]
fn logdir_may_be_a_capture_a_design_folder_or_merged_results() {
    let merged_runs = "SELECT count(*) AS members FROM run_members WHERE run_id <> member_id";
    let demonstration = project("fixtures/demo/baseline");
    for (logdir, run, members) in
        [(demonstration.join("read_ch0.zip"), "read_ch0", 0), (demonstration.clone(), "baseline", 4)]
    {
        let server = Server::start(Sandbox::new(), &[logdir.to_str().unwrap()]);
        assert_contains(&server.get("/dashboard").body, &[&format!("<title>Overview · {run} ·")]);
        assert_eq!(download(&server, merged_runs).body, format!("members\n{members}\n"));
        assert!(!server.sandbox.path("vaisql-data").exists());
    }

    let (sandbox, results) = (Sandbox::new(), "out/analyze_multiple_runs/merged_results");
    sandbox.ok("profile --generate-profile-report @fixtures/demo/baseline @fixtures/demo/baseline --out out --run four --store elsewhere");
    sandbox.ok("ingest @fixtures/onnxruntime/convnet.json --store elsewhere");
    std::fs::remove_dir_all(sandbox.path("elsewhere")).unwrap();
    let server = Server::start(sandbox, &[results]);
    assert_contains(&server.get("/dashboard").body, &["<title>Overview · four ·"]);
    server.sandbox.fails(&format!("serve -n -p 0 {results} --frequency 1000"), &["have been read already"]);
    server.sandbox.fails("serve -n -p 0 missing", &["missing"]);
}

#[test]
fn an_export_is_one_file_that_fetches_nothing_and_replaces_only_its_own() {
    let sandbox = Sandbox::with_capture(&[("t.json", &vaiml_file(&[&[1234], &[5678]]))]);
    sandbox.ok("export html --out run.html");
    assert!(!sandbox.read("run.html").contains("data-page=\"compare\""));
    sandbox.ok("export html --out run.html --base capture --inferences 0");
    let text = sandbox.read("run.html");
    assert_contains(&text, &["<main data-page=\"compare\"", "Inference 0 of capture", "5,678"]);
    let addresses = regex::Regex::new(r#" (?:href|src|action)="([^"]*)"#).unwrap();
    assert!(addresses.captures_iter(&text).all(|found| found[1].starts_with(['#']) || found[1].starts_with("data:")));

    sandbox.write("run.html", text.replace("5,678", "5,678, as expected"));
    sandbox.fails("export html --out run.html", &["run.html", "edited", "--force"]);
    sandbox.write("mine.html", "<p>mine");
    sandbox.fails("export html --out mine.html", &["did not write it"]);
    sandbox.fails("export html --out other.html --base nobody", &["nobody"]);
    assert!(!sandbox.path("other.html").exists());
}

#[test]
fn each_folder_of_reports_opens_with_no_store_and_a_capture_takes_its_frequency() {
    let sandbox = Sandbox::new();
    sandbox.write("t.json", vaiml_file(&[&[1000], &[1000]]));
    sandbox.write("design/notes.txt", "");
    sandbox.ok("profile design t.json --frequency 500");
    sandbox.ok("profile design t.json --frequency 500 --generate-profile-report");
    std::fs::remove_dir_all(sandbox.path("vaisql-data")).unwrap();
    let folders =
        ["analyzed_data", "analyze_multiple_runs", "analyze_multiple_runs/0"].map(|it| vec![format!("design/{it}")]);
    for mut arguments in folders.into_iter().chain([["t.json", "--frequency", "500"].map(str::to_owned).to_vec()]) {
        arguments[0] = sandbox.path(&arguments[0]).display().to_string();
        let server = Server::start(Sandbox::new(), &Vec::from_iter(arguments.iter().map(String::as_str)));
        assert_eq!(download(&server, "SELECT median_us FROM layer_stats").body, "median_us\n2.0\n", "{arguments:?}");
    }
}
