import json
from http.client import HTTPConnection
from urllib.parse import urlsplit

from playwright.sync_api import expect

from taxorule.dsl import Tagger
from tests.folders import contents, ids, news, read_lines, write_lines
from tests.workbench.driving import button, card_of, idle, replace, save, visit, workbench


def test_a_typed_rule_outlives_a_reload_a_crash_and_another_programs_edit(trained, page):
    folder, corpus = trained
    file = next(each for each in (folder / "rules").iterdir() if "category wheat" in each.read_text())
    with workbench(folder, corpus) as address:
        page.goto(f"{address}#category?id=wheat")
        page.get_by_role("link", name="Add a rule").click()
        page.locator("#code").press_sequentially("(oxen and")
        expect(page.get_by_role("alert")).to_be_visible()
        page.keyboard.type(" beef)")
        expect(page.locator("#matches")).to_contain_text("3 matches · 0 in the category, 3 not")
        page.reload()
        expect(page.locator("main")).to_contain_text("0 for the better, and 3 for the worse")
        page.keyboard.press("Enter")
        expect(page.locator("header")).to_contain_text("Changes (1)")
        expect(page.locator("header")).to_contain_text("(saved ")
    with workbench(folder, corpus) as address:
        page.goto(f"{address}#category?id=wheat")
        expect(page.locator("#rules")).to_contain_text("(oxen ^ beef)")
        file.write_text(file.read_text() + "category wheat\n    (spelt ^\n")
        expect(page.locator("#banner")).to_contain_text(file.name)
        file.write_text(file.read_text().replace("(spelt ^\n", "(spelt)\n"))
        expect(page.locator("#rules")).to_contain_text("(spelt)")
        page.get_by_role("link", name="Changes").click()
        save(page)
        expect(page.locator("main")).to_contain_text("Nothing is unsaved.")
        assert "(spelt)" in file.read_text() and "(oxen ^ beef)" in file.read_text()
        button(page, "Undo the save of 1 change").click()
        expect(button(page, "Redo the save of 1 change")).to_be_visible()
        expect(page.locator("header")).to_contain_text("Changes (1)")
        assert "(spelt)" in file.read_text() and "oxen" not in file.read_text()


def test_a_fix_and_two_rounds_of_corrections_last_through_retraining(taxorule, trained, page):
    folder, corpus = trained
    with workbench(folder, corpus) as address:
        page.goto(f"{address}#text")
        page.fill("#text", text := "Flying fish dividends")
        expect(page.locator(".tag")).to_contain_text("Proposed by the rule (dividends)")
        button(page, "Remove Stocks").click()
        page.get_by_text("Find fixes").click()
        page.get_by_text("Apply this fix").first.click()
        expect(page.locator("main")).to_contain_text("No tags.")
        for documents in (["m0", "m1"], ["m2"]):
            page.get_by_role("link", name="Doubted labels").click()
            for name in documents:
                card = card_of(page, name)
                button(card, "Remove Rates").click()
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


def test_a_rule_shows_the_tags_that_hang_on_it_and_not_its_matches(desk, page):
    rows = [("beef", "cattle")] * 2 + [("cattle beef", "cattle"), ("beef", "rates")] + [("cattle beef", "rates")] * 3
    write_lines(desk[1], [{"text": f"{text} {i}", "labels": [label]} for i, (text, label) in enumerate(rows)])
    with workbench(*desk) as address:
        visit(page, f"{address}#category?id=cattle")
        beef, cattle = (page.locator("#rules tr", has_text=each).locator("td") for each in ("(beef)", "(cattle)"))
        assert [each.all_inner_texts()[1:4] for each in (beef, cattle)] == [["2", "1", "7"], ["0", "0", "4"]]
        beef.get_by_role("link", name="1", exact=True).click()
        expect(page.locator("#list .text")).to_have_text(["beef 3"])


def test_held_out_figures_lead_and_the_others_are_marked(taxorule, desk, page, tmp_path):
    folder, corpus, unseen = tmp_path / "trained", desk[1], tmp_path / "unseen.jsonl"
    write_lines(corpus, [*news(60), *({"text": f"{c}{c}x", "labels": ["cattle"]} for c in "bcdfghjk")])
    taxorule("train", corpus, "--taxonomy", desk[0] / "taxonomy.tsv", "--out", folder)
    seen = json.loads(taxorule("eval", folder, corpus, "--json").out)["micro_f1"]
    with workbench(folder, corpus) as address:
        visit(page, address)
        lead = page.inner_text("#headline b")
        assert page.inner_text("#headline") == f"micro-F1 {lead} held out · {seen:.3f} on training documents"
        assert page.locator(".tile b").first.inner_text() == lead and float(lead) < round(seen, 3)
        visit(page, f"{address}#category?id=cattle")
        expect(page.locator("main .tiles")).to_contain_text("on training documents")
    write_lines(unseen, [{"text": "Beef prices.", "labels": ["cattle"]}])
    with workbench(folder, unseen) as address:
        visit(page, address)
        assert page.inner_text("#headline").strip() == "micro-F1 1.000" and not page.locator(".mark").count()


def test_categories_are_added_renamed_and_moved(taxorule, desk, page):
    folder, before = desk[0], contents(desk[0])
    with workbench(*desk) as address:
        visit(page, f"{address}#category?id=farm")
        for link, keys, title in (
            ("Add a subcategory", "Sheep\n", "Sheep"),
            ("Rename", " and goats\n", "Sheep and goats"),
            ("Move", "money\n\n", "Sheep and goats"),
        ):
            page.get_by_role("link", name=link, exact=True).click()
            expect(page.locator("main input").first).to_be_focused()
            page.keyboard.type(keys)
            expect(page.locator("h1")).to_have_text(title)
        assert contents(folder)["taxonomy.tsv"] == before["taxonomy.tsv"] + b"Sheep\tmoney\tSheep and goats\n"
        assert taxorule("check", folder).status == 0
        for step in ("moving", "renaming", "adding"):
            button(page, f"Undo {step} Sheep").click()
        expect(page.locator("main")).to_contain_text("The taxonomy has no category Sheep.")
    assert contents(folder) == before


def test_the_overview_sorts_filters_and_writes_the_report(desk, page, tmp_path):
    with workbench(*desk) as address:
        visit(page, address)
        names = page.locator("#categories [data-row]")
        for order in (sorted, lambda each: sorted(each, reverse=True)):
            button(page.locator("#categories"), "category").click()
            expect(names).to_have_text(order(["Cattle", "Farming", "Money", "Rates", "Stocks", "Wheat"]))
        page.get_by_label("Filter by name").fill("at")
        expect(names).to_have_text(["Wheat", "Rates", "Cattle"])
        with page.expect_download() as download:
            button(page, "Write a report").click()
        download.value.save_as(report := tmp_path / "report.html")
    visit(page, f"{report.as_uri()}#category?id=cattle")
    expect(page.locator("#list")).to_contain_text("Wrong tags (12)")


def test_a_link_outlives_a_restart_and_a_new_order_and_back_keeps_the_scroll(desk, page):
    with workbench(*desk) as address:
        visit(page, f"{address}#category?id=cattle")
        assert page.title() == "Cattle · r · taxorule"
        (link := card_of(page, "m9").get_by_role("link").first).scroll_into_view_if_needed()
        idle(page)
        assert (scrolled := page.evaluate(scroll := "document.querySelector('main').scrollTop")) > 300
        link.click()
        expect(page).to_have_title("Document m9 · r · taxorule")
        page.go_back()
        expect(link).to_be_visible()
        idle(page)
        assert page.evaluate(scroll) == scrolled
        page.get_by_role("link", name="(beef) @0.9").click()
        expect(page.locator("#code")).to_have_value("(beef) @0.9")
        kept = page.url
    replace(desk[0] / "a.rules", "(cattle)\n    (beef) @0.9", "(beef) @0.8\n    (cattle)")
    with workbench(*desk):
        page.goto("about:blank")
        page.goto(kept)
        expect(page.locator("#code")).to_have_value("(beef) @0.8")


def test_the_keyboard_is_quick_and_every_view_fits_long_names(desk, page):
    replace(desk[0] / "taxonomy.tsv", "Cattle", "Cattle " + "and other bovine animals " * 6 + "x" * 90)
    with workbench(*desk) as address:
        visit(page, address)
        page.keyboard.type("/whea\n")
        expect(page.locator("#rules")).to_be_visible()
        for key, focused in (("Tab", "Farming"), ("Tab", "Add a rule A"), ("ArrowDown", "(wheat)")):
            page.keyboard.press(key)
            expect(page.locator(":focus")).to_have_text(focused)
        page.keyboard.press("a")
        expect(page.locator("#code")).to_be_focused()
        page.keyboard.press("Escape")
        expect(page.locator("#rules")).to_be_visible()
        page.keyboard.press("?")
        expect(page.get_by_role("dialog")).to_contain_text("Add a rule to this category")
        page.keyboard.press("Escape")
        for view in ("overview", "category?id=cattle", "rule?id=cattle", "doubts", "move?id=cattle", "changes"):
            visit(page, f"{address}#{view}")
            assert page.evaluate(
                "[...document.querySelectorAll('html, main')].every(e => e.scrollWidth <= e.clientWidth)"
            )
