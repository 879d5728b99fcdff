"""Carries what people wrote for the codes of one release over to those of the next."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from ...corpus.documents.history import Codes
from ...dsl.editing.edited import LEARNED, NO_RULE, EditedFolder
from ...dsl.folder.placement import RULES_FOLDER, file_names, path_comment
from ...dsl.folder.taxonomy import Taxonomy
from ...dsl.language.outline import Item
from ...dsl.language.postfix import conjunction_cell
from ...dsl.language.printer import category_text
from ...dsl.language.rule_files import append
from ...dsl.language.syntax import asked_terms
from .sharing import Sharing

_FORMER = " (former)"


def carry_rules(folder: EditedFolder, moved: Codes, taxonomy: Taxonomy) -> list[str]:
    """What cannot be placed stays under an id that the taxonomy lacks, for the training to retire. Gives those ids."""
    names, placed, whole = file_names(taxonomy), list[tuple[str, Item]](), dict[str, str]()
    homes = {id(item): name for name, item in folder.rules.items() if not name.startswith(f"{RULES_FOLDER}/")}
    merged = Counter(code for codes in moved.values() for code in codes if len(codes) == 1)
    merged.update(code for code in list(merged) if code not in moved and code in folder.ledger.categories)
    for old, codes in ({code: [code] for code in merged} | moved).items():
        if len(codes) == 1 and merged[codes[0]] > 1:
            _set_nevers_aside(folder, old)
    for old, codes in moved.items():
        if len(codes) == 1 and folder.items_of(old):
            whole[old] = codes[0]
        elif folder.items_of(old):
            placed += _shared_out(folder, old, codes, taxonomy)
            whole |= {old: old + _FORMER} if old in taxonomy.number and old not in codes else {}
    for step in ({old: f"\t{old}" for old in whole}, {f"\t{old}": new for old, new in whole.items()}):  # ids may swap
        for old, new in step.items():
            folder.rename(old, new)
    for code in folder.rules.blocks.keys() - {""} if moved else ():
        _without_learned(folder, code, taxonomy)
    for code, item in placed:
        number, home = taxonomy.number[code], homes.get(id(item))
        blocks = [block for name, block in folder.rules.blocks[code] if name == (home or name)]
        name, comment = home or f"{RULES_FOLDER}/{names[number]}.rules", path_comment(taxonomy, number)
        block = blocks[0] if blocks else folder.rules.new_block(name, code, comment)
        append(block, replace(item, category=code, lines=list(item.lines)))
    return [code for code in (*folder.rules.blocks, *whole.values()) if code.endswith(_FORMER)]


def _set_nevers_aside(folder: EditedFolder, old: str) -> None:
    """What is never one code may well be the code that it is merged with."""
    for name, block in list(folder.rules.blocks[old]):
        if nevers := [item for item in block if item.kind == "rule" and item.value.never]:
            block[:] = [item for item in block if not any(item is each for each in nevers)]
            aside = folder.rules.new_block(name, old + _FORMER)
            aside += (replace(item, category=old + _FORMER) for item in nevers)


def peoples_lines(items: list[Item]) -> list[Item]:
    """Those that say something of a category, and that training did not write."""
    said = (item for item in items if item.kind not in ("blank", "category", "list"))
    return [item for item in said if item.role != LEARNED and item.lines[0].strip() != NO_RULE]


def _shared_out(folder: EditedFolder, old: str, codes: list[str], taxonomy: Taxonomy) -> Iterator[tuple[str, Item]]:
    """What forbids goes to every new code. A plain rule or a test goes to the one new code whose name has its words.

    If the old code is among the new ones, all of those stay there.
    """
    sharing = Sharing(old, codes, taxonomy, {}, folder.settings.analysis)
    for item in peoples_lines(folder.items_of(old)):
        is_against = item.value.never if item.kind == "rule" else item.kind == "test" and not item.value.wanted
        if is_against or item.kind in ("reject", "ban"):
            targets = codes
        else:
            targets = told if len(told := sharing.told_by(_words_of(item))) == 1 and old not in codes else []
        yield from ((code, item) for code in targets if code != old)
        if targets and old not in targets:
            for items in (*(block for _, block in folder.rules.blocks[old]), folder.additions[old]):
                items[:] = [each for each in items if each is not item]


def _without_learned(folder: EditedFolder, code: str, taxonomy: Taxonomy) -> None:
    """Everything is learned afresh, into the files of the new taxonomy. Only blocks with people's lines stay."""
    for _, block in folder.rules.blocks[code]:
        is_peoples = bool(peoples_lines(block)) or any(map(_has_more, block))
        block[:] = [item for item in block if item.role != LEARNED] if is_peoples or folder.additions.get(code) else []
        for item in (each for each in block if each.kind == "category" and code in taxonomy.number):
            if " > " in item.comment:
                _, *notes = item.comment.split("  # ")
                item.comment = "  # ".join([path_comment(taxonomy, taxonomy.number[code]), *notes])
                item.lines = [f"category {category_text(code)}  {item.comment}"]
    folder.rules.blocks[code] = [each for each in folder.rules.blocks[code] if each[1]]


def _has_more(item: Item) -> bool:
    return item.kind == "list" or (item.kind == "category" and item.comment.count("#") > 1)


def _words_of(item: Item) -> str:
    """Those of a test, or those that a rule without alternatives asks for."""
    if item.kind == "test":
        return " ".join(item.value.fields.values())
    is_plain = item.kind == "rule" and conjunction_cell(item.value.expression) is not None
    return " ".join(word for term in asked_terms(item.value.expression) for word in term.words) if is_plain else ""
