from playwright.sync_api import expect

from taxorule.dsl import Tagger
from tests.folders import HOSTILE, ids, read_lines


def test_a_rule_leads_to_its_documents_and_back(taxorule, trained, page, tmp_path):
    (folder, corpus), report, requests = trained, tmp_path / "r.html", []
    assert taxorule("report", folder, corpus, "--training", corpus, "--out", report).status == 0
    page.on("request", lambda request: requests.append(request.url))
    page.goto(report.as_uri())
    expect(page.locator("#tree a")).to_have_count(2)
    page.keyboard.press("/")
    page.keyboard.type("catt\n")
    row = page.locator("tr", has_text="(beef)")
    expect(row).to_contain_text("Rates (3)")
    row.get_by_role("link", name="3", exact=True).click()
    expect(page.locator("#list")).to_contain_text("Wrong matches of (beef)")
    page.reload()
    expect(page.locator("#list mark")).to_have_text(["beef"] * 3)
    assert HOSTILE in page.inner_text("#list")
    page.go_back()
    expect(page.locator("#list")).to_contain_text("These are labelled Rates (3)")
    page.go_back()
    expect(page.locator("h2")).to_have_text("Categories that most need work")
    assert {each.partition("#")[0] for each in requests} == {report.as_uri()}


def test_two_rounds_of_corrections_outlive_reloads_and_change_training(taxorule, trained, page, tmp_path):
    (folder, corpus), report, file = trained, tmp_path / "r.html", tmp_path / "corrections.jsonl"
    assert "rates" in ids(Tagger.load(folder).tag(text := f"{HOSTILE} cattle slaughter oxen"))
    for documents in (["m0", "m1"], ["m2"]):
        taxorule("report", folder, corpus, "--out", report)
        page.goto("about:blank")
        page.goto(f"{report.as_uri()}#doubts")
        for name in documents:
            card = page.locator(".card", has_text=f"Document {name}")
            card.get_by_title("Remove Rates").click()
            page.keyboard.type("cattle\n")
            expect(card).to_contain_text("Adds Cattle. Removes Rates.")
            card.get_by_text("Correct the labels").click()
            expect(card).to_contain_text("Corrected.")
            page.reload()
        page.get_by_role("link", name="Corrections").click()
        with page.expect_download() as download:
            page.get_by_role("button", name="Download").click()
        download.value.save_as(file)
        assert taxorule("train", corpus, "--out", folder, "--corrections", file).status == 0
    stored = read_lines((folder / "corrections.jsonl").read_text())
    assert [(each["id"], each["labels"]) for each in stored] == [(f"m{i}", ["cattle"]) for i in range(3)]
    assert ids(Tagger.load(folder).tag(text)) == ["cattle", "farm"]
