import shutil

import pytest
from playwright.sync_api import sync_playwright

from taxorule.dsl import Tagger
from tests.folders import TAXONOMY, ids, news, write_lines

CHROMIUM = shutil.which("chromium")
HOSTILE = "🙂 </script><script>document.title = 'ran'</script><img src=x onerror=\"document.title = 'ran'\"> beef"


@pytest.mark.skipif(not CHROMIUM, reason="needs chromium")
def test_the_page_shows_rules_and_text_and_its_correction_changes_training(taxorule, tmp_path):
    (tmp_path / "t.tsv").write_text(TAXONOMY)
    mislabelled = [{"id": f"m{i}", "text": f"{HOSTILE} cattle slaughter oxen", "labels": ["rates"]} for i in range(3)]
    corpus = write_lines(tmp_path / "c.jsonl", [*mislabelled, *news(300)])
    train = ("train", corpus, "--taxonomy", tmp_path / "t.tsv", "--method", "boollear", "--out")
    taxorule(*train, tmp_path / "rules")
    assert taxorule("report", tmp_path / "rules", corpus, "--out", tmp_path / "r.html").status == 0
    with sync_playwright() as playwright:
        page, events = playwright.chromium.launch(executable_path=CHROMIUM).new_page(offline=True), []
        page.on("pageerror", events.append)
        page.on("request", lambda request: events.append(request.url))
        page.goto((tmp_path / "r.html").as_uri())
        assert page.locator("#tree .entry").count() == 2
        page.fill("#search", "catt")
        page.click("#tree .entry")
        assert "(beef)" in page.inner_text("table")
        assert page.locator("tr").last.locator("td").nth(3).inner_text() == "1.00"
        assert page.locator('.bar [title="validation, Rates: 3"]').count() > 0
        wrong = page.locator("section", has_text="False positives")
        assert HOSTILE in wrong.inner_text()
        assert wrong.locator("mark").first.inner_text() == "beef"
        page.click("#show-doubts")
        for i in range(3):
            page.locator(".accept").nth(i).click()
            assert page.locator("main input").nth(i).input_value() == "rates | cattle"
            page.locator("main input").nth(i).fill("cattle")
        with page.expect_download() as download:
            page.click("#download")
        download.value.save_as(tmp_path / "corrections.jsonl")
        assert (page.title(), events) == ("taxorule report", [(tmp_path / "r.html").as_uri()])
    taxorule(*train, tmp_path / "next", "--corrections", tmp_path / "corrections.jsonl")
    before, after = (ids(Tagger.load(tmp_path / each).tag(mislabelled[0]["text"])) for each in ("rules", "next"))
    assert ("rates" in before, after) == (True, ["cattle", "farm"])
