"""Checks that a page's state is its address. `browser.py` runs them."""

import re
import time
from collections.abc import Callable
from contextlib import suppress

from playwright.sync_api import Error, Page, expect

# Every control, what the page says, and which rows it shows in which order.
SNAPSHOT = """() => JSON.stringify([
    [...document.querySelectorAll("select, textarea, input")].map(it => it.type == "radio" ? it.checked : it.value),
    [...document.querySelectorAll("h1, .verdict, .timeline output, tbody tr:not([hidden])")].map(it => it.textContent),
])"""
TABS = ["Runs", "Overview", "Model", "Partitioning", "NPU insights", "Performance", "Boundness"]


def settled(page: Page) -> str:
    page.wait_for_timeout(100)
    return str(page.evaluate(SNAPSHOT))


def arrive(page: Page, test: str, address: str) -> None:
    """Asks the page itself, since Firefox does not tell Playwright of every load."""
    is_there = f"it => ({test})(it) && document.readyState == 'complete'"
    for _ in range(1800):
        with suppress(Error):
            if page.evaluate(is_there, address):
                return
        time.sleep(0.1)
    raise AssertionError(f"{test} never held for {address}; the page is at {page.url}")


def leave(page: Page, action: Callable[[], object]) -> None:
    """Does something that loads another page."""
    before = page.evaluate("location.href").split("#")[0]
    action()
    arrive(page, "address => location.href.split('#')[0] != address", before)


def and_back(page: Page, action: Callable[[], object]) -> None:
    address, before = page.evaluate("location.href"), settled(page)
    leave(page, action)
    page.evaluate("history.back()")
    arrive(page, "address => location.href == address", address)
    assert settled(page) == before, address


def agrees(page: Page) -> None:
    """With a reload, and with the address pasted into another tab."""
    before, other = settled(page), page.context.new_page()
    page.reload()
    other.goto(page.url)
    assert settled(page) == before == settled(other), page.url
    other.close()


def tab(page: Page, name: str) -> None:
    leave(page, page.locator("nav").get_by_text(name).click)


def back_on_every_page(page: Page, root: str) -> None:
    page.goto(f"{root}sql?run=candidate")
    for name in TABS:
        tab(page, name)
        for box in page.locator("input[type=search]").all()[:1]:
            box.fill("conv" if name != "Runs" else "cand")
            page.locator("th[data-column] button").last.click()
        if name == "Runs":
            page.locator("#runs input[type=search]").fill("")
            and_back(page, lambda: compare_the_two(page))
        else:
            and_back(page, lambda: page.locator("select[name=run]").select_option("baseline"))
    agrees(page)

    page.goto(f"{root}layer?run=candidate&layer=head_gemm")
    expect(page.locator("#layer h2")).to_have_text("head_gemm")
    and_back(page, page.locator("#neighbours td a").first.click)

    tab(page, "Performance")
    and_back(page, lambda: enter(page, "input[name=inference]", "1", "Enter"))
    and_back(page, lambda: page.locator("select[name=member]").select_option(index=1))

    tab(page, "Compare")
    expect(page.locator("select[name=base]")).to_have_value("baseline")
    and_back(page, lambda: page.locator("select[name=base]").select_option("candidate"))
    and_back(page, lambda: page.locator("select[name=candidate]").select_option("baseline"))

    page.goto(f"{root}sql?q=SELECT+1")
    page.get_by_label("Search the schema").fill("layer_stats")
    and_back(page, lambda: enter(page, "textarea", "SELECT 2", "Control+Enter"))
    page.locator("textarea").fill("a draft")
    page.reload()
    expect(page.locator("textarea")).to_have_value("SELECT 1")
    leave(page, lambda: enter(page, "textarea", "SELECT 3", "Control+Enter"))
    expect(page.get_by_label("Search the schema")).to_have_value("layer_stats")
    enter(page, "textarea", "SELECT '" + "x" * 70_000 + "'", "Control+Enter")
    assert "too long" in page.locator("textarea").evaluate("it => it.validationMessage")


def compare_the_two(page: Page) -> None:
    page.get_by_label("baseline as the base").check()
    page.get_by_label("candidate as the candidate").check()
    page.get_by_text("Compare the two").click()


def enter(page: Page, selector: str, text: str, key: str) -> None:
    page.locator(selector).evaluate("(it, text) => (it.value = text)", text)
    page.locator(selector).press(key)


def what_links_keep(page: Page, root: str) -> None:
    page.goto(f"{root}compare?base=candidate&candidate=candidate")
    tab(page, "Performance")
    leave(page, lambda: enter(page, "input[name=inference]", "1", "Enter"))
    page.locator("#operators .hit").first.click()
    expect(page).to_have_url(re.compile("inference=1#find="))
    page.locator("#layers input").fill("")
    expect(page).not_to_have_url(re.compile("find"))

    readout = page.locator(".timeline output")
    page.evaluate("location.hash = 'ns=1000_3000'")
    expect(readout).to_have_text("2 µs shown")
    agrees(page)
    page.locator("#operators summary").click()
    expect(page.locator("#operators pre")).to_be_in_viewport()
    tab(page, "Compare")
    expect(page.locator("select[name=base]")).to_have_value("candidate")

    page.goto(f"{root}performance?run=candidate#ns=1000_3000&search.layers=none")
    menu = page.locator("select[name=run]")
    menu.press("ArrowDown")
    page.wait_for_timeout(300)
    expect(menu).to_be_focused()
    assert "run=candidate" in page.url
    leave(page, lambda: menu.press("Enter"))
    assert "#" not in page.url and readout.inner_text() != "2 µs shown"

    page.goto(f"{root}runs")
    page.locator("#runs input[type=search]").fill("no such run")
    expect(page.locator("#latency_history .group")).to_be_hidden()
    page.goto(f"{root}runs/")
    expect(page.locator("h1")).to_have_text("Runs")

    page.set_viewport_size({"width": 390, "height": 800})
    page.goto(f"{root}overview")
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
    label = page.locator("#slowest_layers .label").first.bounding_box()
    assert label and label["height"] >= 11


def dots(page: Page, root: str) -> None:
    """The centre of each belongs to that dot, or to one in the very same place."""
    misses = """dots => dots.filter(dot => {
        dot.scrollIntoView({block: "center"});
        const at = new DOMPoint(...dot.dataset.at.split(" ")).matrixTransform(dot.getScreenCTM());
        return document.elementFromPoint(at.x, at.y).dataset.at != dot.dataset.at || !dot.parentNode.ariaLabel;
    }).length"""
    for name in ["performance", "model"]:
        page.goto(root + name)
        assert page.locator("polygon[data-at]").count() > 50
        assert page.locator("polygon[data-at]").evaluate_all(misses) == 0
