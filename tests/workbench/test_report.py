import re
import shutil
import socket

import pytest
from marionette_driver import By, Wait
from marionette_driver.marionette import Marionette
from playwright.sync_api import expect

from taxorule.dsl import Tagger
from tests.folders import HOSTILE, ids, read_lines
from tests.workbench.driving import button, card_of, corrections, visit


def test_a_rule_leads_to_its_documents_and_back(taxorule, trained, page, tmp_path):
    (folder, corpus), report, requests = trained, tmp_path / "r.html", []
    assert taxorule("report", folder, corpus, "--training", corpus, "--out", report).status == 0
    page.on("request", lambda request: requests.append(request.url))
    page.goto(report.as_uri())
    expect(page.locator("#tree a")).to_have_count(2)
    page.keyboard.press("/")
    page.keyboard.type("catt\n")
    row = page.locator("tr", has_text="(beef)")
    row.get_by_role("link").last.click()
    expect(page.locator("#list h2")).to_have_text(re.compile(r"Matches of \(beef\)"))
    page.reload()
    expect(page.locator("#list mark")).to_have_text(["beef"] * 20)
    assert HOSTILE in page.inner_text("#list")
    page.go_back()
    expect(page.locator("#list")).to_contain_text("These are labelled Rates (3)")
    page.go_back()
    expect(page.locator("h2").first).to_contain_text("Categories that most need work")
    page.set_viewport_size({"width": 360, "height": 640})
    for view in ("overview", "category?id=cattle", "doubts"):
        visit(page, f"{report.as_uri()}#{view}")
        assert page.evaluate("[...document.querySelectorAll('html, main')].every(e => e.scrollWidth <= e.clientWidth)")
    assert {each.partition("#")[0] for each in requests} == {report.as_uri()}


def test_two_rounds_of_corrections_outlive_reloads_and_change_training(taxorule, trained, page, tmp_path):
    (folder, corpus), report, file = trained, tmp_path / "r.html", tmp_path / "corrections.jsonl"
    assert "rates" in ids(Tagger.load(folder).tag(text := f"{HOSTILE} cattle slaughter oxen"))
    for documents in (["m0", "m1"], ["m2"]):
        taxorule("report", folder, corpus, "--out", report)
        page.goto("about:blank")
        page.goto(f"{report.as_uri()}#doubts")
        for name in documents:
            card = card_of(page, name)
            button(card, "Remove Rates").click()
            card.get_by_role("combobox").fill("cattle")
            expect(card).to_contain_text("Adds Cattle. Removes Rates.")
            card.get_by_text("Correct the labels").click()
            expect(card).to_contain_text("Corrected.")
            page.reload()
        page.get_by_role("link", name="Corrections").click()
        with page.expect_download() as download:
            page.get_by_role("button", name="Download").click()
        download.value.save_as(file)
        assert [row["id"] for row in read_lines(file.read_text())] == documents
        assert taxorule("train", corpus, "--out", folder, "--corrections", file).status == 0
    stored = read_lines((folder / "corrections.jsonl").read_text())
    assert [(each["id"], each["labels"]) for each in stored] == [(f"m{i}", ["cattle"]) for i in range(3)]
    assert ids(Tagger.load(folder).tag(text)) == ["cattle", "farm"]


@pytest.fixture
def firefox(tmp_path):
    if not (program := shutil.which("firefox-esr") or shutil.which("firefox")):
        pytest.skip("needs Firefox")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    prefs = {"browser.download.folderList": 2, "browser.download.dir": str(tmp_path), "marionette.port": port}
    firefox = Marionette(bin=program, port=port, headless=True, prefs=prefs, gecko_log=str(tmp_path / "log"))
    firefox.start_session({"timeouts": {"implicit": 60_000}})
    yield firefox
    firefox.cleanup()


def test_corrections_in_firefox_outlive_a_reload_and_can_be_withdrawn(taxorule, desk, firefox, tmp_path):
    taxorule("report", *desk, "--out", report := tmp_path / "r.html")

    def click(text, document=None):
        within = f'//article[.//a[.="Document {document}"]]' if document else ""
        firefox.find_element(By.XPATH, f'{within}//*[self::a or self::button][starts-with(., "{text}")]').click()

    firefox.navigate(f"{report.as_uri()}#doubts")
    for document in ("m0", "m2"):
        click("Use its tags", document)
        click("Correct the labels", document)
    click("The label is right", "m1")
    firefox.refresh()
    click("×", "m2")
    firefox.find_element(By.XPATH, '//article[.//a[.="Document m2"]]//input').send_keys("rates")
    click("Correct the labels", "m2")
    click("Corrections (2)")
    click("Download 2 corrections")
    Wait(firefox, timeout=60).until(lambda _: corrections(tmp_path))
    assert corrections(tmp_path) == {"m0": ["cattle"], "m1": ["rates"]}
