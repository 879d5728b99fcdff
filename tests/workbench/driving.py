"""Starts a workbench, and works in its page as a person does."""

import subprocess
import sys
from contextlib import contextmanager

from playwright.sync_api import expect

from tests.folders import read_lines

DESK_RULES = """\
category wheat
    (wheat)
    (bushels)
    (durum)

category cattle
    (cattle)
    (beef) @0.9  # the meat

category rates
    (lending)

category stocks
    (shares)
"""
MISLABELLED = [{"id": f"m{i}", "text": f"Cattle graze on meadow {i}.", "labels": ["rates"]} for i in range(12)]


@contextmanager
def workbench(folder, *corpora):
    """Gives its address. It ends as a crash would."""
    command = [sys.executable, "-m", "taxorule.cli", "workbench", folder, *corpora]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process.stdout.readline().strip()
        finally:
            process.kill()


def idle(page):
    page.evaluate("new Promise(requestAnimationFrame)")
    page.wait_for_selector("#app[aria-busy=false]")


def visit(page, address):
    page.goto(address)
    idle(page)


def button(within, name):
    return within.get_by_role("button", name=name)


def double_click(page, target):
    """The page has answered the first click, and moved on, when the second one comes."""
    target.hover()
    for count in (1, 2):
        page.mouse.down(click_count=count)
        page.mouse.up(click_count=count)
        idle(page)


def press(page, key):
    """Press a key, once what it stands for is on show."""
    expect(page.locator(f'[data-key="{key}"]')).to_be_enabled()
    page.keyboard.press(key)
    idle(page)


def save(page):
    button(page.locator("footer"), "Save ").last.click()
    expect(page.locator("footer")).to_contain_text("Undo the save")


def card_of(page, identifier):
    return page.locator("article").filter(has=page.get_by_role("link", name=f"Document {identifier}", exact=True))


def corrections(folder):
    file = folder / "corrections.jsonl"
    return {row["id"]: row["labels"] for row in read_lines(file.read_text() if file.exists() else "")}


def replace(file, old, new):
    assert old in file.read_text()
    file.write_text(file.read_text().replace(old, new))
