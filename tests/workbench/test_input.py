"""What a person enters in the page is never lost, doubled or misdirected."""

import pytest
from playwright.sync_api import expect

from tests.folders import write_lines
from tests.workbench.driving import (
    DESK_RULES,
    button,
    card_of,
    corrections,
    double_click,
    idle,
    press,
    replace,
    save,
    visit,
    workbench,
)

POOL = ["Durum flour and bushels.", "Beef and shares.", "Llamas graze.", "Alpacas graze, too."]


@pytest.fixture
def pool(tmp_path):
    return write_lines(tmp_path / "pool.jsonl", [{"id": text, "text": text} for text in POOL])


def asked(page):
    idle(page)
    return page.inner_text(".question .text")


def test_typing_goes_on_at_the_caret_while_another_program_saves(desk, page):
    file = desk[0] / "a.rules"
    with workbench(*desk) as address:
        visit(page, f"{address}#rule?id=wheat&rule=(durum)")
        for i, letters in enumerate([" | dr", "edg", "er"]):
            with page.expect_response("**/api/overview"):
                replace(file, "(lending)", f"(lending)\n    (loan{i})")
                page.keyboard.type(letters, delay=60)
        page.keyboard.press("Enter")
        save(page)
    assert file.read_text() == DESK_RULES.replace("durum", "durum | dredger").replace(
        "(lending)", "(lending)\n    (loan2)\n    (loan1)\n    (loan0)"
    )


def test_double_clicks_and_repeated_keys_act_once(desk, page):
    file = desk[0] / "a.rules"
    with workbench(*desk) as address:
        visit(page, f"{address}#category?id=wheat")
        double_click(page, button(page, "Delete (wheat)"))
        save(page)
        assert file.read_text() == (saved := DESK_RULES.replace("    (wheat)\n", ""))
        button(page, "Delete (bushels)").focus()
        for _ in range(2):
            page.keyboard.press("Enter")
            idle(page)
        expect(page.locator("#rules [data-row]")).to_have_text(["(durum)"])
        double_click(page, button(page, "Undo deleting (bushels) in Wheat"))
        expect(page.locator("#rules [data-row]")).to_have_text(["(bushels)", "(durum)"])
        assert file.read_text() == saved
        double_click(page, button(page, "Redo deleting (bushels) in Wheat"))
        visit(page, f"{address}#doubts")
        button(card_of(page, "m0"), "Use its tags").click()
        expect(card_of(page, "m0")).to_contain_text("Adds Cattle. Removes Rates.")
        double_click(page, button(page, "Correct the labels"))
        double_click(page, button(card_of(page, "m1"), "The label is right"))
        expect(card_of(page, "m1")).to_have_count(0)
        save(page)
    assert corrections(desk[0]) == {"m0": ["cattle"], "m1": ["rates"]}
    assert file.read_text() == saved.replace("    (bushels)\n", "")


def test_the_queue_takes_one_key_for_each_decision_and_takes_back_only_its_own(desk, pool, page):
    with workbench(desk[0], pool) as address:
        visit(page, f"{address}#category?id=rates")
        button(page, "Delete (lending)").click()
        press(page, "l")
        first = asked(page)
        page.keyboard.press("u")
        press(page, "n")
        assert asked(page) != first
        press(page, "u")
        assert asked(page) == first
        page.keyboard.press("u")
        for _ in POOL:
            expect(page.locator("#progress")).to_contain_text("to go")
            text = asked(page)
            if text == POOL[0]:
                expect(page.locator(".choice").first).to_contain_text("Farming")
                expect(page.locator(".choice").first).to_contain_text("(bushels)")
            press(page, dict(zip(POOL, "1yns", strict=True))[text])
            expect(page.locator(".question", has_text=text)).to_have_count(0)
        expect(page.locator("#progress")).to_have_text("3 labelled, 1 to go")
        save(page)
    assert corrections(desk[0]) == {POOL[0]: ["wheat"], POOL[1]: ["cattle", "stocks"], POOL[2]: []}
    assert "lending" not in (desk[0] / "a.rules").read_text()


def test_a_name_typed_through_a_retraining_labels_that_document_alone(trained, pool, page):
    with workbench(*trained, pool) as address:
        visit(page, f"{address}#queue")
        text, other = asked(page), page.context.browser.new_page()
        press(page, "e")
        page.keyboard.type("sto")
        visit(other, f"{address}#changes")
        button(other, "Retrain").click()
        expect(other.locator("#outcome")).to_contain_text("Retrained.")
        other.close()
        page.wait_for_event("response", lambda response: response.url.endswith("status"))
        page.keyboard.type("cks")
        assert asked(page) == text
        button(page, "Label it Stocks").click()
        save(page)
    assert corrections(trained[0]) == {text: ["stocks"]}


def test_a_name_counts_without_enter_and_changing_ones_mind_leaves_nothing(desk, page):
    with workbench(*desk) as address:
        visit(page, f"{address}#doubts")
        card_of(page, "m0").get_by_role("combobox").fill("s")
        expect(card_of(page, "m0")).to_contain_text("Choose one of these.")
        card_of(page, "m0").get_by_role("link").first.click()
        (name := page.get_by_role("combobox").first).fill("wheat")
        button(page, "Correct the labels").click()
        expect(page.locator("header")).to_contain_text("Changes (1)")
        expect(page.locator("article .facts")).to_contain_text("labelled RatesWheat")
        button(page.locator(".labels"), "Remove Wheat").click()
        name.press("Enter")
        expect(page.get_by_role("link", name="Changes", exact=True)).to_be_visible()


def test_a_suggestion_keeps_the_confidence_and_the_comment(desk, page):
    with workbench(*desk) as address:
        visit(page, f"{address}#rule?id=cattle&rule=(beef)")
        button(page.locator(".widen"), "slaughter").first.click()
        page.keyboard.press("Enter")
        save(page)
    assert (desk[0] / "a.rules").read_text() == DESK_RULES.replace("(beef)", "(beef | slaughter)")


@pytest.mark.parametrize(
    ("choice", "lines"),
    [("mine", "(durum ^ pasta)"), ("theirs", "(durum ^ ¬rye)"), ("both", "(durum ^ ¬rye)\n    (durum ^ pasta)")],
)
def test_a_conflict_holds_up_no_other_change_and_is_settled_either_way(desk, page, choice, lines):
    file = desk[0] / "a.rules"
    with workbench(*desk) as address:
        for view, code in (("id=wheat&rule=(durum)", "(durum ^ pasta)"), ("id=rates", "(libor)")):
            visit(page, f"{address}#rule?{view}")
            page.fill("#code", code)
            page.keyboard.press("Enter")
            expect(page.locator("#rules")).to_contain_text(code)
        replace(file, "(durum)", "(durum ^ ¬rye)")
        expect(page.locator("#banner")).to_contain_text("1 change cannot be saved")
        expect(page.locator("#rules")).to_contain_text("libor")
        save(page)
        press(page, "c")
        button(page, f"Keep {choice}").click()
        expect(page.locator(".conflict")).to_have_count(0)
        page.keyboard.press("Control+s")
        expect(page.locator("main")).to_contain_text("Nothing is unsaved.")
    assert file.read_text() == DESK_RULES.replace("(durum)", lines).replace("(lending)", "(lending)\n    (libor)")


def test_two_workbenches_on_one_folder_lose_no_edit(desk, page):
    with workbench(*desk) as first, workbench(*desk) as second:
        for address, word in ((first, "wheat"), (second, "bushels")):
            visit(page, f"{address}#category?id=wheat")
            button(page, f"Delete ({word})").click()
            expect(page.locator("footer")).to_contain_text(f"({word})")
        visit(page, first)
        save(page)
    assert (desk[0] / "a.rules").read_text() == DESK_RULES.replace("    (wheat)\n    (bushels)\n", "")


def test_a_rule_that_changes_under_the_editor_is_not_replaced_unseen(desk, page):
    with workbench(*desk) as address:
        visit(page, f"{address}#rule?id=cattle&rule=(beef)")
        page.keyboard.type(" | veal")
        replace(desk[0] / "a.rules", "@0.9", "@0.4")
        expect(page.locator("main")).to_contain_text("this rule was changed to (beef) @0.4")
        page.keyboard.press("Enter")
        button(page, "Go on with mine").click()
        button(page, "Replace the rule").click()
        save(page)
    assert (desk[0] / "a.rules").read_text() == DESK_RULES.replace("(beef)", "(beef | veal)")


def test_a_saved_answer_is_not_said_to_be_taken_back(desk, pool, page):
    with workbench(desk[0], pool) as address:
        visit(page, f"{address}#queue")
        press(page, "n")
        save(page)
        button(page, "Answer it again").click()
        expect(page.locator(".question")).to_contain_text("Until you answer again, it is labelled nothing")
