"""Reads a rule folder for retraining, and works out what people have done to it."""

from collections import defaultdict
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from typing import Any

from ..errors import Diagnostic, InputError, input_error
from ..folder.generated import (
    COPY_FIX,
    CORRECTIONS_FILE,
    CROSSWALK_FILE,
    LEDGER_FILE,
    cue_files_of,
    generated_faults,
    is_generated_line,
    is_untouched,
    run_of,
)
from ..folder.layout import RETIRED_FOLDER, rule_files
from ..folder.ledger import Ledger, parse_ledger
from ..folder.neighbours import NEIGHBOURS_FILE
from ..folder.settings import SETTINGS_FILE, WORDS_FILE, parse_settings
from ..folder.taxonomy import TAXONOMY_FILE, Taxonomy, read_taxonomy
from ..folder.weights import SCORER_FILE
from ..io.cache import digest
from ..io.files import read_text
from ..language.canonical import Forms
from ..language.outline import Item, outline
from ..language.printer import NOTATIONS, category_text, expression_text, quoted, term_text
from ..language.rule_files import RuleFiles
from ..language.syntax import Rule, Term, atoms_of
from ..text.words import is_pattern, join_words
from ..tools.formatter import INDENT
from .figures import MEASURES, restate

# The roles of rules. Any other is a person's, and stays as it is.
LEARNED = "learned"
PINNED = "pinned"  # learned, but a person has commented on it, so it stays
MEASURED = "measured"  # a person's, but training keeps its confidence up to date

ATTRIBUTES_FILE = ".gitattributes"
NO_RULE = "# No rule was learned."


def read_texts(folder: Path) -> dict[str, str]:
    """All files that training reads or may replace."""
    if not folder.exists():
        return {}
    retired = rule_files(folder / RETIRED_FOLDER) if (folder / RETIRED_FOLDER).is_dir() else []
    names = SETTINGS_FILE, TAXONOMY_FILE, SCORER_FILE, NEIGHBOURS_FILE, LEDGER_FILE, ATTRIBUTES_FILE, CORRECTIONS_FILE
    named = (folder / name for name in (*names, WORDS_FILE, CROSSWALK_FILE))
    files = [*rule_files(folder), *retired, *filter(Path.exists, named)]
    texts = {file.relative_to(folder).as_posix(): read_text(file) for file in files if file.name != NEIGHBOURS_FILE}
    index = folder / NEIGHBOURS_FILE
    return texts | ({NEIGHBOURS_FILE: read_text(index)} if _is_stamped(index) else {})


def _is_stamped(file: Path) -> bool:
    """Another program's file of that name may be binary, and is none of training's business."""
    if not file.is_file():
        return False
    with file.open(encoding="utf-8-sig", errors="replace") as text:
        return bool(run_of(text.read(4096)))


class EditedFolder:
    """`additions` holds, by category, lines that put people's changes where retraining will not undo them."""

    def __init__(
        self,
        path: Path,
        renames: Mapping[str, str] | None = None,
        texts: dict[str, str] | None = None,
        ledger: Ledger | None = None,
    ) -> None:
        self.path, self.texts = path, read_texts(path) if texts is None else texts
        self.settings = parse_settings(self.texts.get(SETTINGS_FILE, ""), path / SETTINGS_FILE)
        self.ledger = ledger or parse_ledger(self.texts.get(LEDGER_FILE, ""), path / LEDGER_FILE)
        self.learned = {category: list(rules) for category, rules in self.ledger.rules.items()}
        """The ledger's rules, by the present ids of their categories."""
        self.forms, self.notation = Forms(self.settings.analysis), NOTATIONS[self.settings.notation]
        self.rules, self.cues, self.retired = RuleFiles(), RuleFiles(), RuleFiles()
        self.additions: dict[str, list[Item]] = defaultdict(list)
        faults: list[Diagnostic] = []
        for name, text in self.texts.items():
            if name.lower().endswith(".rules"):
                is_retired = name.startswith(f"{RETIRED_FOLDER}/")
                kind = self.retired if is_retired else self.cues if run_of(text) else self.rules
                try:
                    kind.add_file(name, outline(text, str(path / name), self.settings.language))
                except InputError as error:
                    faults += error.diagnostics
        if faults := faults or self._cue_faults():
            raise InputError(*faults)
        for old, new in (renames or {}).items():
            if not (self.rules.items_of(old) or self.retired.items_of(old)):  # a person has renamed its blocks already
                self.learned.setdefault(new, []).extend(self.learned.pop(old, []))
        for category in sorted({*self.learned, *self.rules.blocks}):
            if len(self.rules.blocks.get(category, ())) > 1 and category in self.learned:
                self._refuse_copies(category)
            self._sort_rules(category)
        # A whole file that is missing or from another run is an accident. A block that is gone from its file is not.
        current = sum(run_of(self.texts[name]) == self.ledger.run for name in self.cues.files)
        are_all_there = current == cue_files_of(self.texts.get(SCORER_FILE, "")) > 0
        for category in sorted({*self.cues.blocks, *self.ledger.cues}):
            self._sort_cues(category, are_all_there)

    @cached_property
    def taxonomy(self) -> Taxonomy | None:
        return read_taxonomy(self.path / TAXONOMY_FILE) if TAXONOMY_FILE in self.texts else None

    @property
    def is_scorer_as_written(self) -> bool:
        return digest(self.texts.get(SCORER_FILE, "").partition("\n")[2]) == self.ledger.scorer

    def _cue_faults(self) -> list[Diagnostic]:
        """Generated files in which people's cues cannot be told from the learned ones."""
        message = f"this file may hold people's edits, and {LEDGER_FILE} has no record of it to tell them by"
        fix = f"restore {LEDGER_FILE} from the same commit; or move your own cues to a rule file, and delete this one"
        of_other_runs = (name for name in self.cues.files if run_of(self.texts[name]) != self.ledger.run)
        edited = (name for name in of_other_runs if not is_untouched(self.texts[name]))
        faults = generated_faults({self.path / name: self.texts[name] for name in self.cues.files})
        return faults or [Diagnostic("no-record", message, str(self.path / n), fix=fix) for n in edited]

    def has_lost_records(self) -> bool:
        """Whether the ledger was changed, and knows nothing of a category that training has plainly written."""
        ledger = self.ledger
        if not ledger.run or digest(self.texts[LEDGER_FILE].partition("\n")[2]) == ledger.run:
            return False
        of_run = (name for name in self.cues.files if run_of(self.texts[name]) == ledger.run)
        cued = {block[0].category for name in of_run for block in self.cues.files[name][1:] if block}
        measured = {item.category for _, item in self.rules.items() if item.role == MEASURED}
        return bool(cued - ledger.cues.keys() or measured - self.learned.keys())

    def _refuse_copies(self, category: str) -> None:
        """A learned rule in two files would become a person's in the second, and outlive its deletion."""
        first: dict[str, str] = {}
        for name, block in sorted(self.rules.blocks.get(category, ()), key=lambda pair: len(pair[0])):
            for item in (each for each in block if each.kind == "rule" and MEASURES.match(each.comment)):
                if (other := first.setdefault(self.forms.of(item.value.expression), name)) != name:
                    message = f"this learned rule is in {other} too, so this file looks like a copy"
                    place = str(self.path / name), item.value.line
                    raise input_error("stray-copy", message, *place, fix=COPY_FIX)

    def rename(self, old: str, new: str) -> None:
        """Give a category's blocks, and the record of its rules, a new id."""
        for item in self.items_of(old):
            item.category = new
            if item.kind == "category":
                item.lines = [f"category {category_text(new)}  {item.comment}".rstrip()]
        tables: list[dict[str, list[Any]]] = [self.rules.blocks, self.additions, self.learned]
        for by_category in tables:
            moved = by_category.pop(old, [])
            by_category.setdefault(new, []).extend(moved)

    def placed_items(self) -> list[tuple[str, Item]]:
        """Each with its file, which an addition has not."""
        return [*self.rules.items(), *(("", item) for items in self.additions.values() for item in items)]

    def items_of(self, category: str) -> list[Item]:
        return [*self.rules.items_of(category), *self.additions.get(category, ())]

    def is_manual(self, category: str) -> bool:
        return any(item.kind == "manual" for item in (*self.items_of(category), *self.cues.items_of(category)))

    def _sort_rules(self, category: str) -> None:
        recorded: dict[str, list[Rule]] = defaultdict(list)  # after a merge of categories, a form can have several
        for rule in self.learned.get(category, ()):
            recorded[self.forms.of(rule.expression)].append(rule)
        learned = {form: rules[-1] for form, rules in recorded.items()}
        items = self.rules.items_of(category) or self.retired.items_of(category)
        stated = {item: self.forms.of(item.value.expression) for item in items if item.kind in ("rule", "reject")}
        deleted = {form: rule for form, rule in learned.items() if form not in stated.values()}
        deleted_terms = set().union(*map(self._claims, deleted.values()))
        for above, item in zip([None, *items], () if self.is_manual(category) else items, strict=False):
            if item.kind != "rule":
                continue
            rule, has_measures = item.value, bool(MEASURES.match(item.comment))
            originals = recorded.get(stated[item], [])
            if same := [each for each in originals if (each.confidence, each.rank) == (rule.confidence, rule.rank)]:
                originals.remove(same[0])
                has_note = MEASURES.sub("", item.comment, 1) or (above and above.kind == "comment")
                item.role = PINNED if has_note or any("#" in line for line in item.lines[:-1]) else LEARNED
            elif originals or rule.confidence is None:
                restate(item, None, None)  # a person chose this confidence, or none
            elif has_measures or deleted_terms & self._claims(rule):
                item.role = MEASURED
        for rule in deleted.values():
            text = expression_text(rule.expression, self.notation)
            rejected = Rule(rule.expression, text=text)
            self.additions[category].append(Item("reject", [f"{INDENT}reject {text}"], category, rejected))

    def _claims(self, rule: Rule) -> set[tuple[str, float | None]]:
        """Each term that a rule asks for, with its confidence."""
        return {(self.forms.of(atom), rule.confidence) for atom, helps in atoms_of(rule.expression) if helps}

    def _sort_cues(self, category: str, is_current: bool) -> None:
        """Move out of the generated files all that training did not write there."""
        learned, stated = self.ledger.cues_of(category), set[Term]()
        recorded = set(learned)
        headers = [item.comment for item in self.rules.items_of(category) if item.kind == "category"]
        for name, block in self.cues.blocks[category]:
            is_of_run = run_of(self.texts[name]) == self.ledger.run
            is_current |= is_of_run
            for item in list(block):
                if item.kind == "cue":
                    stated.add(item.value.term)
                    if not item.comment and (not is_of_run or item.value._replace(line=0) in recorded):
                        continue
                elif item.kind == "category" and not any(each.startswith(item.comment) for each in headers):
                    if item.comment.count("#") > 1 or any(each and item.comment.startswith(each) for each in headers):
                        self._add(Item("comment", [INDENT + item.comment], category))
                    continue
                elif item.kind in ("blank", "category") or is_generated_line(item.lines[0]):
                    continue
                block.remove(item)
                self._add(item)
        for term in dict.fromkeys(cue.term for cue in learned if is_current and cue.term not in stated):
            self._add(ban(category, term))

    def _add(self, new: Item) -> None:
        if not any(item.lines == new.lines for item in self.items_of(new.category)):
            self.additions[new.category].append(new)


def learned_rules(files: RuleFiles, category: str) -> list[Rule]:
    return [item.value for item in files.items_of(category) if item.role in (LEARNED, PINNED)]


def ban(category: str, term: Term) -> Item:
    text = term_text(term) if is_pattern(term.words[0]) else quoted(join_words(term.words))
    return Item("ban", [f"{INDENT}reject cue {text}"], category, term)
