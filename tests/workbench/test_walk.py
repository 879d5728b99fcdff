"""A random walk of clicks, double clicks, keys, reloads and outside edits ends with exactly the meant files."""

import random
import re

import pytest
from playwright.sync_api import expect

from tests.workbench.driving import (
    DESK_RULES,
    MISLABELLED,
    button,
    card_of,
    corrections,
    double_click,
    idle,
    replace,
    visit,
    workbench,
)


def rules_in(text):
    blocks = (block.partition("\n") for block in text.split("category ")[1:])
    return {(category, word) for category, _, lines in blocks for word in re.findall(r"\((\w+)\)", lines)}


class Walk:
    """`unsaved` has the steps that were meant, each as the facts that it removes and those that it adds."""

    def __init__(self, page, address, folder, rng):
        self.page, self.address, self.folder, self.rng = page, address, folder, rng
        self.saved, self.unsaved, self.undone = rules_in(DESK_RULES), [], []
        self.words, self.doubted = (f"word{c}{d}" for c in "bcdfg" for d in "klmnprtvw"), [m["id"] for m in MISLABELLED]

    @property
    def meant(self):
        facts = set(self.saved)
        for removed, added in self.unsaved:
            facts = facts - removed | added
        return facts

    def hit(self, target):
        match self.rng.choice(["click", "double click", "two Enters"]):
            case "click":
                target.click()
            case "double click":
                double_click(self.page, target)
            case _:
                target.focus()
                self.page.keyboard.type("\n\n", delay=self.rng.choice([0, 80]))
        idle(self.page)

    def step(self, removed=(), added=()):
        self.unsaved.append((set(removed), set(added)))

    def some_rule(self):
        return self.rng.choice(sorted(fact for fact in self.meant if fact[0] in ("wheat", "cattle", "rates")))

    def write(self):
        old, word = self.some_rule(), next(self.words)
        is_new = self.rng.random() < 0.6
        visit(self.page, f"{self.address}#rule?id={old[0]}" + f"&rule=({old[1]})" * (not is_new))
        self.page.fill("#code", f"({word[:3]}")
        self.rng.choice([self.reload, self.edit_outside, lambda: None])()
        self.page.keyboard.type(f"{word[3:]})")
        if self.rng.random() < 0.2:
            return self.page.keyboard.press("Escape")
        self.hit(self.page.locator("main button.main"))
        expect(self.page.locator("#rules")).to_contain_text(word)
        self.step([old] * (not is_new), [(old[0], word)])

    def delete(self):
        category, word = self.some_rule()
        if word != "cattle":  # the doubts need it
            visit(self.page, f"{self.address}#category?id={category}")
            self.hit(button(self.page, f"Delete ({word})"))
            self.step([(category, word)])

    def relabel(self):
        if self.doubted and ("cattle", "cattle") in self.meant:
            visit(self.page, f"{self.address}#doubts")
            card, label = card_of(self.page, document := self.doubted.pop(0)), self.rng.choice(["cattle", "rates"])
            if label == "cattle":
                button(card, "Use its tags").click()
            self.hit(button(card, "Correct the labels" if label == "cattle" else "The label is right"))
            self.step(added=[(document, label)])

    def undo(self):
        if self.unsaved:
            self.hit(self.page.locator("footer button", has_text="Undo"))
            step = self.unsaved.pop()
            if self.rng.random() < 0.5:
                self.hit(self.page.locator("footer button", has_text="Redo"))
                self.unsaved.append(step)

    def save(self):
        if self.unsaved:
            self.hit(self.page.locator("footer .main"))
            self.saved, self.unsaved = self.meant, []
        labels = {(document, label) for document, own in corrections(self.folder).items() for label in own}
        assert rules_in((self.folder / "a.rules").read_text()) | labels == self.saved

    def reload(self):
        self.page.reload()
        idle(self.page)

    def edit_outside(self):
        replace(self.folder / "a.rules", "category stocks\n", f"category stocks\n    ({(word := next(self.words))})\n")
        self.saved.add(("stocks", word))

    def stray_keys(self):
        visit(self.page, f"{self.address}#overview")
        self.page.locator("main").focus()
        for key in self.rng.choices([*"ynus1e", "ArrowDown", "Escape", "Delete"], k=6):
            self.page.keyboard.press(key)


@pytest.mark.parametrize("seed", range(2))
def test_a_random_walk_ends_with_the_meant_files(taxorule, desk, page, seed):
    rng = random.Random(seed)
    with workbench(*desk) as address:
        walk = Walk(page, address, desk[0], rng)
        visit(page, address)
        moves = ["write", "write", "delete", "relabel", "undo", "save", "reload", "edit_outside", "stray_keys"] * 4
        for move in (*rng.sample(moves, len(moves)), "save"):
            getattr(walk, move)()
    assert len(walk.saved ^ rules_in(DESK_RULES)) > 8 and taxorule("fmt", desk[0], "--check").status == 0
