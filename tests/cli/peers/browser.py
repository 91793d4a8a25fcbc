"""Checks the web pages in a headless browser: `browser.py BROWSER VAISQL ADDRESS CHECK [RUN...]`.

It runs in the folder of the server's store. Any console error, dialog or foreign request fails it.
"""

import json
import re
import shutil
import subprocess
import sys
from collections.abc import Callable
from math import isclose
from pathlib import Path

import address
from playwright.sync_api import Browser, Page, Playwright, expect, sync_playwright

BROWSER, VAISQL, ADDRESS, CHECK, *RUNS = sys.argv[1:]
ROOT = ADDRESS.split("dashboard")[0]
PATIENCE_MS = 180_000

# By page: where its numbers stand, and the plainest query for them.
NUMBERS = {
    "overview": [
        ("#summary [data-column=median_us]", "SELECT median_us FROM run_summary WHERE {run}"),
        ("#breakdown .value", "SELECT mean_us FROM breakdown WHERE {run}"),
    ],
    "partitioning": [
        ("#offload [data-column=npu_nodes]", "SELECT npu_nodes FROM partition_summary WHERE {run}"),
        (
            "#macs_by_operator .value",
            "SELECT sum(macs) FROM run_nodes WHERE {run} AND macs > 0 GROUP BY op_type",
        ),
    ],
    "insights": [
        (
            "#time_by_operator .value",
            "SELECT mean_us FROM op_stats WHERE {run} AND timeline = 'npu'",
        ),
    ],
    "performance": [("#layers td.bar", "SELECT share_pct FROM layer_stats WHERE {run}")],
    "boundness": [
        (
            "#stall_kinds .value",
            "SELECT cycles FROM layer_boundness WHERE {run} AND stall_pct IS NOT NULL",
        ),
        ("#boundness td.bar", "SELECT share_pct FROM layer_boundness WHERE {run}"),
    ],
}


def vaisql(*arguments: str) -> str:
    return subprocess.run([VAISQL, *arguments], check=True, capture_output=True, text=True).stdout


def first_columns(queries: list[str]) -> list[list[float]]:
    results = vaisql("query", "--format", "json", ";".join(queries)).splitlines()
    return [[next(iter(row.values())) for row in json.loads(rows)] for rows in results]


def assert_shown(page: Page, selector: str, expected: list[float]) -> None:
    shown = page.locator(selector).evaluate_all("all => all.map(it => +it.dataset.value)")
    assert len(shown) == len(expected), (page.url, selector, shown, expected)
    for ours, theirs in zip(sorted(shown), sorted(expected), strict=True):
        assert isclose(ours, theirs, rel_tol=1e-9, abs_tol=1e-9), (page.url, selector, ours, theirs)


def numbers(page: Page) -> None:
    for run in RUNS:
        checks = [(name, *check) for name, checks in NUMBERS.items() for check in checks]
        answers = first_columns([sql.format(run=f"run_id = '{run}'") for _, _, sql in checks])
        assert sum(map(len, answers)) > 3
        for (name, selector, _), expected in zip(checks, answers, strict=True):
            if not page.url.endswith(f"{name}?run={run}"):
                page.goto(f"{ROOT}{name}?run={run}")
            assert_shown(page, selector, expected)
    page.goto(f"{ROOT}compare?base={RUNS[0]}&candidate={RUNS[0]}")
    expect(page.locator(".verdict")).to_contain_text("is the same as")


def hover(page: Page, across: float, row: int) -> None:
    """Points at a row of the timeline. Row 0 is the first heading."""
    box = page.locator("canvas").bounding_box()
    assert box
    page.mouse.move(box["x"] + 190 + across * (box["width"] - 200), box["y"] + 35 + 22 * row)


def tour(page: Page) -> None:
    assert "token" not in page.url
    assert_shown(
        page, "#runs tbody td:nth-child(8)", *first_columns(["SELECT median_us FROM run_summary"])
    )
    expect(page.locator("#latency_history .hit")).to_have_count(2)
    page.get_by_label("baseline as the base").check()
    page.get_by_label("candidate as the candidate").check()
    page.get_by_text("Compare the two").click()
    expect(page.locator(".verdict")).to_contain_text("candidate is slower than baseline")
    changes = "SELECT change_us FROM compare('baseline', 'candidate')"
    assert_shown(page, "#explaining_layers .value", *first_columns([changes]))

    page.get_by_role("link", name="Overview").click()
    page.locator("#findings").get_by_role("link", name="head_gemm").click()
    expect(page.locator("#boundness tbody tr:visible")).to_have_count(1)
    expect(page.locator("#boundness tbody tr:visible")).to_contain_text("waiting for weights")

    page.get_by_role("link", name="Performance").click()
    names = page.locator("#layers tbody tr:visible td:first-child")
    page.locator("#layers [data-column=layer] button").click()
    expect(names.last).to_have_text("stem_conv")
    page.locator("#layers [data-column=median_us] button").click()
    expect(names.last).to_have_text("output_add")
    page.locator("#layers").get_by_label("Search").fill("CONV")
    expect(names).to_have_text(["backbone_conv", "stem_conv"])
    zoom_and_pan(page)

    page.locator("#operators summary").click()
    page.locator("#operators").get_by_text("Open in the editor").click()
    expect(page.locator("#result h2")).to_contain_text("4 rows")
    page.get_by_label("SQL", exact=True).fill("SELECT 6 * 7 AS answer")
    page.keyboard.press("Control+Enter")
    expect(page.locator("#result td")).to_have_text("42")
    with page.expect_download() as download:
        page.get_by_text("Download CSV").click()
    assert Path(download.value.path()).read_text() == "answer\n42\n"

    light = page.evaluate("getComputedStyle(document.body).backgroundColor")
    page.locator("#theme").click()
    page.reload()
    expect(page.locator("body")).not_to_have_css("background-color", light)
    exported(page)


def zoom_and_pan(page: Page) -> None:
    # The five layers end at 21%, 58%, 67%, 94% and 100% of the inference.
    page.locator("canvas").scroll_into_view_if_needed()
    tip, readout = page.locator("#tip"), page.locator(".timeline output")
    whole = readout.inner_text()
    hover(page, 0.8, 2)
    expect(tip).to_contain_text("head_gemm")
    page.mouse.wheel(0, -1500)
    expect(readout).not_to_have_text(whole)
    hover(page, 0.1, 2)
    expect(tip).to_contain_text("head_gemm")
    for _ in range(4):
        hover(page, 0.1, 2)
        page.mouse.down()
        hover(page, 0.9, 2)
        page.mouse.up()
    hover(page, 0.5, 2)
    expect(tip).to_contain_text("neck_transpose")

    # The address follows a moment later. The view now starts at 60% of 3.13 ms.
    expect(page).to_have_url(re.compile(r"&ns=18\d{5}_"))
    page.reload()
    page.locator("canvas").scroll_into_view_if_needed()
    hover(page, 0.45, 2)
    expect(tip).to_contain_text("neck_transpose")
    page.get_by_role("button", name="Fit").click()
    expect(readout).to_have_text(whole)


def exported(page: Page) -> None:
    vaisql("export", "html", "--run", "candidate", "--base", "baseline", "--out", "report.html")
    page.goto(Path("report.html").resolve().as_uri())
    expect(page.locator(".brief .verdict")).to_contain_text("Worse")
    if BROWSER == "chromium":
        assert len(re.findall(rb"/Type /Page\b", page.pdf(format="A4"))) == 1
    page.get_by_role("link", name="Overview").click()
    page.locator("#slowest_layers .hit").first.click()
    expect(page.locator("#layers tbody tr:visible")).to_contain_text(["backbone_conv"])
    page.get_by_role("button", name="Zoom in").click()
    expect(page.locator(".timeline output")).to_contain_text("1.5")
    page.get_by_role("link", name="Compare").click()
    expect(page.locator("#verdict .verdict")).to_be_visible()
    expect(page.locator("#summary")).to_be_hidden()
    page.evaluate("history.back()")
    expect(page.locator("#layers tbody tr:visible")).to_contain_text(["backbone_conv"])


def addresses(page: Page) -> None:
    address.back_on_every_page(page, ROOT)
    address.what_links_keep(page, ROOT)


def dots(page: Page) -> None:
    address.dots(page, ROOT)


def error_page(page: Page) -> None:
    page.goto(ADDRESS.replace("dashboard", "no/such/page"))
    expect(page).not_to_have_url(re.compile("token"))
    page.get_by_text("Back to the runs").click()
    expect(page.get_by_text("Compare the two")).to_be_visible()
    page.wait_for_load_state()
    page.goto(f"{ROOT}sql?q=SELECT+*+FROM+range(1000001)")
    page.get_by_text("Download CSV").click()
    expect(page.locator(".problem")).to_contain_text("over a million rows")


def two_clocks(page: Page) -> None:
    page.goto(f"{ROOT}performance?inference=3")
    for row, text in [(2, "<script>alert(1)</script>"), (4, "inference 3"), (5, "id_2")]:
        hover(page, 0.06, row)
        expect(page.locator("#tip")).to_contain_text(text)
    expect(page.locator("#layers td").get_by_text("<script>alert(1)</script>")).to_be_visible()


def dense(page: Page) -> None:
    """Counts the work of a frame, which unlike its time does not depend on the machine."""
    page.add_init_script(
        """const prototype = CanvasRenderingContext2D.prototype, fill = prototype.fillRect;
        prototype.fillRect = function (...where) { window.fills++; fill.apply(this, where); };"""
    )
    assert first_columns(["SELECT count(*) FROM aie_events"]) == [[100_000]]
    page.goto(f"{ROOT}performance")
    hover(page, 0.5, 5)
    expect(page.locator("#tip")).to_contain_text("slot 1")
    frame = "(fills = 0, dispatchEvent(new Event('resize')), fills)"
    counts = []
    for _ in range(12):
        page.get_by_role("button", name="Zoom in").click()
        page.evaluate("new Promise(requestAnimationFrame)")
        counts.append(page.evaluate(frame))
    assert 1000 < max(counts) < 4 * 1280 and counts[-1] < 60, counts


def launch(playwright: Playwright) -> Browser:
    if BROWSER == "firefox":
        program = shutil.which("firefox-esr") or shutil.which("firefox")
        return playwright.firefox.launch(channel="moz-firefox", executable_path=program)
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    quiet = ["--disable-background-networking", "--disable-component-update"]
    return playwright.chromium.launch(executable_path=program, args=quiet)


def main(check: Callable[[Page], None]) -> None:
    faults: list[str] = []
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        page = launch(playwright).new_context().new_page()
        page.set_default_timeout(PATIENCE_MS)
        page.on("console", lambda message: faults.append(message.text))
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss())[1])
        own = (ROOT, "file:", "data:")
        page.on("request", lambda it: None if it.url.startswith(own) else faults.append(it.url))
        page.goto(ADDRESS)
        check(page)
    assert not [it for it in faults if not (check is error_page and "status of 40" in it)], faults


main(
    {
        check.__name__: check
        for check in (numbers, tour, addresses, dots, error_page, two_clocks, dense)
    }[CHECK]
)
