import json
import subprocess
import sys
from contextlib import contextmanager
from http.client import HTTPConnection
from urllib.parse import urlsplit

from playwright.sync_api import expect

from taxorule.dsl import Tagger
from tests.folders import contents, ids, read_lines, write_lines


@contextmanager
def workbench(folder, corpus):
    """Gives its address. It ends as a crash would."""
    command = [sys.executable, "-m", "taxorule.cli", "workbench", folder, corpus]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process.stdout.readline().strip()
        finally:
            process.kill()


def test_a_typed_rule_outlives_a_reload_a_crash_and_another_programs_edit(trained, page):
    folder, corpus = trained
    file = next(each for each in (folder / "rules").iterdir() if "category wheat" in each.read_text())
    with workbench(folder, corpus) as address:
        page.goto(f"{address}#category?id=wheat")
        page.get_by_text("+ Add a rule").click()
        page.locator("#code").press_sequentially("(oxen and")
        expect(page.get_by_role("alert")).to_be_visible()
        page.keyboard.type(" beef)")
        expect(page.locator(".figures")).to_contain_text("3 matches · 0 in the category, 3 not")
        page.reload()
        expect(page.locator("main")).to_contain_text("0 for the better, and 3 for the worse")
        page.keyboard.press("Enter")
        expect(page.locator("header")).to_contain_text("Changes (1 unsaved)")
        expect(page.locator("header")).to_contain_text("(saved ")
    with workbench(folder, corpus) as address:
        page.goto(f"{address}#category?id=wheat")
        expect(page.locator("table")).to_contain_text("(oxen and beef)")
        file.write_text(file.read_text() + "category wheat\n    (spelt ^\n")
        expect(page.locator("#banner")).to_contain_text(file.name)
        file.write_text(file.read_text().replace("(spelt ^\n", "(spelt)\n"))
        expect(page.locator("table")).to_contain_text("(spelt)")
        page.get_by_role("link", name="Changes").click()
        page.get_by_role("button", name="Save", exact=True).click()
        expect(page.locator("main")).to_contain_text("Nothing is unsaved.")
        assert "(spelt)" in file.read_text() and "(oxen and beef)" in file.read_text()
        page.get_by_text("Undo the last save").click()
        expect(page.get_by_text("Undo the last save")).to_be_disabled()
        page.go_back()
        expect(page.locator("table", has_text="(spelt)")).not_to_contain_text("oxen")
        assert "(spelt)" in file.read_text() and "(oxen and beef)" not in file.read_text()


def test_a_fix_and_two_rounds_of_corrections_last_through_retraining(taxorule, trained, page):
    folder, corpus = trained
    with workbench(folder, corpus) as address:
        page.goto(f"{address}#text")
        page.fill("#text", text := "Flying fish dividends")
        expect(page.locator(".tag")).to_contain_text("Proposed by the rule (dividends)")
        page.get_by_title("Remove Stocks").click()
        page.get_by_text("Find fixes").click()
        page.get_by_text("Apply this fix").first.click()
        expect(page.locator("main")).to_contain_text("No tags.")
        for documents in (["m0", "m1"], ["m2"]):
            page.get_by_role("link", name="Doubted labels").click()
            for name in documents:
                card = page.locator(".card", has_text=f"Document {name}")
                card.get_by_title("Remove Rates").click()
                card.get_by_text("+ Cattle").click()
                card.get_by_text("Correct the labels").click()
                expect(card).to_have_count(0)
            page.get_by_role("link", name="Changes").click()
            page.get_by_text("Save and retrain").click()
            expect(page.locator("#outcome")).to_contain_text(f"corrections.jsonl: {int(documents[-1][1]) + 1}.")
    assert [each["id"] for each in read_lines((folder / "corrections.jsonl").read_text())] == ["m0", "m1", "m2"]
    assert list(map(ids, Tagger.load(folder).tag_batch([text, "cattle oxen"]))) == [[], ["cattle", "farm"]]
    assert taxorule("test", folder).status == 0


def test_only_its_own_page_with_the_token_is_answered(taxorule, trained):
    folder, corpus = trained
    refused = taxorule("workbench", folder, corpus, "--listen", "0.0.0.0:0")
    assert refused.status == 1 and "only on loopback" in refused.err
    before, edit = contents(folder), json.dumps({"edits": [{"category": "wheat", "old": None, "new": "(rye)"}]})
    with workbench(folder, corpus) as address:
        parts = urlsplit(address)
        own = {"Authorization": f"Bearer {parts.query.removeprefix('token=')}"}

        def status(path, headers, body=edit):
            connection = HTTPConnection(parts.hostname, parts.port, timeout=120)
            connection.request("POST" if body else "GET", path, body, headers)
            return connection.getresponse().status

        assert [status(path, {}, None) for path in ("/", "/?token=%C3%A9", f"/?{parts.query}")] == [403, 403, 200]
        for headers in (
            {},
            own | {"Host": "other.test"},
            own | {"Origin": "http://other.test"},
            own | {"Origin": "null"},
        ):
            assert status("/api/edit", headers) == 403
        assert status("/api/edit", own | {"Content-Length": str(5 << 20)}) == 413
        assert [status(f"/api/{name}", own) for name in ("_edit", "__init__", "save")] == [400] * 3
        assert status("/api/edit", own, edit.replace("(rye)", "(rye)\\ncategory rates")) == 422
        assert contents(folder) == before
        assert status("/api/edit", own) == 200


def test_the_queue_takes_one_key_for_each_decision(trained, page, tmp_path):
    texts = ["Durum flour and bushels.", "Dividends and shares rose.", "Llamas graze.", "Alpacas graze, too."]
    pool = write_lines(tmp_path / "pool.jsonl", [{"id": i, "text": text} for i, text in enumerate(texts)])
    with workbench(trained[0], pool) as address:
        page.goto(f"{address}#next")
        for _ in texts:
            text = page.locator("main .document").inner_text()
            if text == texts[3]:
                page.keyboard.press("e")
                page.keyboard.type("cattle\n\n")
            else:
                page.keyboard.press({texts[0]: "y", texts[1]: "s", texts[2]: "n"}[text])
            expect(page.locator("main")).not_to_contain_text(text)
        expect(page.locator("main")).to_contain_text("Every document has been labelled or skipped.")
        page.get_by_role("link", name="Changes").click()
        page.get_by_role("button", name="Save", exact=True).click()
        expect(page.locator("main")).to_contain_text("Nothing is unsaved.")
    saved = read_lines((trained[0] / "corrections.jsonl").read_text())
    assert {row["id"]: row["labels"] for row in saved} == {0: ["wheat"], 2: [], 3: ["cattle"]}


def test_one_answer_among_unlabelled_documents_hides_none_of_them_and_gives_no_f1(trained, page, tmp_path):
    rows = [{"text": "Durum flour and bushels.", "labels": ["wheat"]}, {"text": "Durum flour."}]
    pool = write_lines(tmp_path / "pool.jsonl", [*rows, {"text": "Llamas graze."}, {"text": "Alpacas graze."}])
    with workbench(trained[0], pool) as address:
        page.goto(f"{address}#category?id=wheat")
        expect(page.locator("main")).to_contain_text("Tagged (2)")
        expect(page.locator("main")).to_contain_text("Right tags (1)")
        expect(page.locator("header")).not_to_contain_text("F1")
        page.get_by_role("link", name="Overview").click()
        expect(page.locator("main")).to_contain_text("too few to judge")
        page.get_by_role("link", name="Untagged").click()
        expect(page.locator("main .document")).to_contain_text(["Llamas", "Alpacas"])
