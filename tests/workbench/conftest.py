import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.folders import HOSTILE, TAXONOMY, news, write_folder, write_lines
from tests.workbench.driving import DESK_RULES, MISLABELLED


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("needs chromium")
    expect.set_options(timeout=120_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def page(browser):
    """A narrow window, in which no script may fail and no document's script may run."""
    page, faults = browser.new_page(viewport={"width": 800, "height": 700}), []
    page.set_default_timeout(120_000)
    page.on("pageerror", lambda error: faults.append(error))
    page.on("console", lambda message: "Content Security" in message.text and faults.append(message.text))
    yield page
    assert not faults and page.title().endswith("taxorule")
    page.close()


@pytest.fixture
def trained(taxorule, tmp_path):
    """A folder, and its corpus, in which three texts about cattle are labelled as rates."""
    (tmp_path / "t.tsv").write_text(TAXONOMY)
    wrong = [{"id": f"m{i}", "text": f"{HOSTILE} cattle slaughter oxen {i}", "labels": ["rates"]} for i in range(3)]
    corpus, folder = write_lines(tmp_path / "c.jsonl", [*wrong, *news(300)]), tmp_path / "rules"
    assert (
        taxorule("train", corpus, "--taxonomy", tmp_path / "t.tsv", "--method", "boollear", "--out", folder).status == 0
    )
    return folder, corpus


@pytest.fixture
def desk(tmp_path):
    """Rules that a person wrote, and a corpus with some wrong labels."""
    folder = write_folder(tmp_path / "r", DESK_RULES, taxonomy=TAXONOMY)
    return folder, write_lines(tmp_path / "c.jsonl", [*MISLABELLED, *news(120)])
