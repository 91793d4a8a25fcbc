//! The pages in headless Chromium and Firefox. `browser.py` drives them, and holds the checks.

use std::process::Command;

use crate::generator::trace_encoder;
use crate::sandbox::{Sandbox, project};
use crate::server::Server;
use crate::synthetic::{session_of, steady};

fn browse(server: &Server, check: &str, runs: &[&str]) {
    ["chromium", "firefox"].iter().for_each(|browser| browse_in(browser, server, check, runs));
}

fn browse_in(browser: &str, server: &Server, check: &str, runs: &[&str]) {
    let output = Command::new("python")
        .arg(project("tests/cli/peers/browser.py"))
        .args([browser, env!("CARGO_BIN_EXE_vaisql"), &server.addresses[0], check])
        .args(runs)
        .current_dir(server.sandbox.path(""))
        .env_remove("VAISQL_STORE")
        .env("PYTHONDONTWRITEBYTECODE", "1")
        .output()
        .expect("python is on the path");
    assert!(output.status.success(), "{browser}: {}", String::from_utf8_lossy(&output.stderr));
}

#[test]
#[ignore = "needs Chromium, Firefox, and Python with Playwright"]
fn the_demonstration_s_pages_show_the_views_numbers_and_answer_to_the_mouse() {
    let server = Server::of_the_demonstration(&[]);
    browse(&server, "numbers", &["candidate"]);
    browse(&server, "tour", &[]);
}

#[test]
#[ignore = "needs Chromium, Firefox, and Python with Playwright"]
fn back_a_reload_and_a_pasted_address_agree_on_every_page() {
    let server = Server::of_the_demonstration(&[]);
    browse(&server, "addresses", &[]);
    browse(&server, "error_page", &[]);
}

#[test]
#[ignore = "needs Chromium, Firefox, Python with Playwright, and the corpus"]
fn a_click_on_a_dot_of_the_corpus_reaches_that_dot() {
    let sandbox = Sandbox::new();
    sandbox.ok("ingest %timers/yolov8n-wrapped-a");
    browse(&Server::start(sandbox, &[]), "dots", &[]);
}

#[test]
#[ignore = "needs Chromium, Firefox, Python with Playwright, and the corpus"]
fn the_corpus_s_pages_show_the_views_numbers() {
    let sandbox = Sandbox::new();
    sandbox.ok("ingest %timers/yolov8m-clean --run yolo");
    sandbox.ok("ingest %ort/generated/ort-1.32.0/control_flow.json --run loops");
    sandbox.ok("ingest %aie/npu2-matmul/trace.txt --run matmul --events core=75,79,83,33,34,23,26,37");
    browse(&Server::start(sandbox, &[]), "numbers", &["yolo", "loops", "matmul"]);
}

#[test]
#[ignore = "needs Chromium, Firefox, and Python with Playwright"]
fn host_and_npu_have_their_own_tracks_and_a_script_s_name_is_text() {
    let profile = session_of(&[("<script>alert(1)</script>", "Relu", 500), ("call", "npu", 100)]);
    let sandbox = Sandbox::with_capture(&[("p.json", &profile), ("t.json", &steady(11, &[20_000, 30_000]))]);
    browse(&Server::start(sandbox, &[]), "two_clocks", &[]);
}

#[test]
#[ignore = "needs Chromium, Firefox, and Python with Playwright"]
fn a_frame_of_a_hundred_thousand_intervals_fills_no_more_than_a_rectangle_per_pixel() {
    let intervals: Vec<_> = (0..100_000).map(|at| (at as usize % 4, 1 + at * 9, 2 + at * 9 + at % 3)).collect();
    let words = trace_encoder::packets(&[(0, 2, 0, trace_encoder::segment(0, &intervals, Some(900_010)))]);
    browse(&Server::start(Sandbox::with_capture(&[("trace.txt", &trace_encoder::text(&words))]), &[]), "dense", &[]);
}
