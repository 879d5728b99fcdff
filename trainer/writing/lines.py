"""Puts a training's rules and cues into a folder's files, among people's lines."""

import re
from collections import Counter, defaultdict
from functools import cache

from ...dsl.editing.edited import LEARNED, NO_RULE, PINNED, EditedFolder
from ...dsl.editing.figures import MEASURES, importance, measures_text, restate
from ...dsl.folder.generated import CUES_FOLDER
from ...dsl.folder.placement import RULES_FOLDER, file_names, path_comment
from ...dsl.language.canonical import Forms
from ...dsl.language.outline import Item
from ...dsl.language.postfix import term_cell
from ...dsl.language.printer import category_text, rule_text, term_text
from ...dsl.language.rule_files import Block, append
from ...dsl.language.syntax import Rule, Term
from ...dsl.tools.formatter import INDENT
from ..methods.training import Training
from ..steadying.steady import Line


class LearnedLines:
    """Edits the learned lines."""

    def __init__(self, folder: EditedFolder, training: Training, forms: Forms) -> None:
        self._folder, self._training, self._forms = folder, training, forms
        self._taxonomy, self._names = training.sample.taxonomy, file_names(training.sample.taxonomy)
        self.counts, self.without_rules, self._above_rules = Counter[str](), list[str](), set[int]()

    def update(self, chosen: dict[int, list[Line]], own_items: list[Item]) -> None:
        """`chosen` has the rules of each category that was trained."""
        folder, ids = self._folder, self._taxonomy.ids
        for place, rule in self._training.measured.items():
            if self._taxonomy.number[own_items[place].category] in chosen:
                measures = measures_text(rule.tp, rule.fp, bool(self._training.sample.model_labelled))
                restate(own_items[place], rule.confidence, measures)
                self.counts["measured"] += 1
        if self._training.options.method.is_rules_first:
            ruled = (category for category, rules in enumerate(self._training.learned.rules) if rules)
            self._above_rules = self._taxonomy.with_ancestors(ruled)
        for item in folder.additions.get("", ()):
            self._block(next(iter(self._names))).insert(0, item)
        for category in self._names:
            if category in chosen:
                self._write_rules(category, chosen[category])
            for item in folder.additions.get(ids[category], ()):
                append(self._block(category), item)
                self.counts[item.kind] += 1
        if self._training.learned.decision == "first-match":
            self._rank()

    @property
    def summary(self) -> str:
        changes = ", ".join(f"{self.counts[kind]:,} {kind}" for kind in ("kept", "added", "removed"))
        return f"Learned rules: {changes}."

    def _rank(self) -> None:
        """Number the learned rules, the most confident first. People's own ranks stay."""
        items = [item for _, item in self._folder.rules.items() if item.role in (LEARNED, PINNED)]
        for rank, item in enumerate(sorted(items, key=lambda item: -item.value.confidence), 1):
            item.lines[0] = re.sub(r"^(\s*)(?:\d+:\s+)?", rf"\g<1>{10 * rank}: ", item.lines[0], count=1)
            item.value = item.value._replace(rank=10 * rank)

    def cue_texts(self, cues: list[list[tuple[Term, float]]]) -> tuple[dict[str, str], dict[str, str]]:
        """The generated files, without their stamps; and each category's cues as the ledger has them."""
        folder, blocks, cells = self._folder, defaultdict(list), {}
        # Each weight and term, as a cue's line has it and as the ledger does.
        weighed = cache(lambda weight: (f"{INDENT}{weight:+.2f} ", f"{weight:g} "))
        spelled = cache(lambda term: (f"{term_text(term)}\n", term_cell(term)))
        for category, name in self._names.items():
            if pairs := [(weighed(weight), spelled(term)) for term, weight in cues[category]]:
                identifier = self._taxonomy.ids[category]
                cells[identifier] = "|".join([weight[1] + term[1] for weight, term in pairs])
                header = f"category {category_text(identifier)}  {path_comment(self._taxonomy, category)}".rstrip()
                lines = "".join([weight[0] + term[0] for weight, term in pairs])
                while f"{CUES_FOLDER}/{name}.rules" in folder.rules.files:
                    name += "-learned"
                blocks[f"{CUES_FOLDER}/{name}.rules"].append(f"\n{header}\n{lines}")
        return {name: "".join(each) for name, each in blocks.items()}, cells

    def _write_rules(self, category: int, chosen: list[Line]) -> None:
        identifier, home = self._taxonomy.ids[category], self._block(category)
        waiting = {self._forms.of(rule.expression): rule for rule in chosen}
        stated = set()
        for _, block in self._folder.rules.blocks[identifier]:
            for item in list(block):
                if item.role not in (LEARNED, PINNED):
                    stated.add(item.kind == "rule" and self._forms.of(item.value.expression))
                    if item.lines[0].strip() == NO_RULE:
                        block.remove(item)
                elif found := waiting.pop(self._forms.of(item.value.expression), None):
                    stated_measures = (old := MEASURES.match(item.comment)) and old[0]
                    if (item.value.confidence, stated_measures) != found[1:]:
                        restate(item, found.confidence, found.measures)
                    self.counts["kept"] += 1
                elif item.role == LEARNED:
                    block.remove(item)
                    self.counts["removed"] += 1
        for rule in (each for form, each in waiting.items() if form not in stated):
            value, comment = Rule(rule.expression, rule.confidence), rule.measures
            line = f"{INDENT}{rule_text(value, self._folder.notation)}  {comment}"
            append(home, item := Item("rule", [line], identifier, value, comment, role=LEARNED))
            if home[(place := home.index(item)) - 1].kind == "comment":
                home.insert(place, Item("blank", [""], identifier))  # or the comment would seem to be this rule's
            self.counts["added"] += 1
        if self._training.options.method.is_rules_first:
            _sort_learned(home)
        if not (self._has_rule(category) or not self._training.options.method.learns_rules):
            append(home, Item("comment", [INDENT + NO_RULE], identifier))
            self.without_rules.append(identifier)

    def _has_rule(self, category: int) -> bool:
        """Whether it is people's, or a rule of its own or of a descendant can tag it."""
        identifier = self._taxonomy.ids[category]
        is_stated = any(item.kind in ("rule", "manual") for item in self._folder.items_of(identifier))
        return is_stated or category in self._above_rules

    def _block(self, category: int) -> Block:
        """The block that has the category's learned rules, or else one in the trainer's own folder."""
        rules, identifier = self._folder.rules, self._taxonomy.ids[category]
        blocks = rules.blocks[identifier]
        with_learned = (block for _, block in blocks if any(item.role in (LEARNED, PINNED) for item in block))
        in_place = (block for name, block in blocks if name.startswith(f"{RULES_FOLDER}/"))
        name = f"{RULES_FOLDER}/{self._names[category]}.rules"
        found = next(with_learned, None) or next(in_place, None)
        return found or rules.new_block(name, identifier, path_comment(self._taxonomy, category))


def _sort_learned(block: Block) -> None:
    """Put the most important first. Lines of people's, and rules that they commented on, stay where they are."""
    places = [i for i, item in enumerate(block) if item.role == LEARNED]
    for place, item in zip(places, sorted((block[i] for i in places), key=lambda item: -importance(item)), strict=True):
        block[place] = item
