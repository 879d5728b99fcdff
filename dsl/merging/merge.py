"""Merges two branches' edits of a trained folder. Git cannot, since every retraining rewrites the measures."""

from collections.abc import Mapping
from pathlib import Path

from ..editing.branches import carry_edits, drop_rejected, edits_of
from ..editing.edited import EditedFolder, read_texts
from ..editing.recovery import write_files, writing
from ..errors import Diagnostic, InputError, input_error
from ..folder.generated import CORRECTIONS_FILE, LEDGER_FILE, run_of
from ..folder.layout import RETIRED_FOLDER, is_rule_file
from ..folder.neighbours import NEIGHBOURS_FILE
from ..folder.settings import WORDS_FILE
from ..folder.weights import SCORER_FILE
from .by_hand import carry_hand_edits
from .conflicts import find_conflicts, mark_conflicts
from .corrections import merge_corrections
from .git import BOTH, OURS, checked_out, conflict_lines, merge_parties, resolved

_RECORDS = (LEDGER_FILE, SCORER_FILE, NEIGHBOURS_FILE)


def merge_branches(path: Path) -> tuple[int, int]:
    """During a git merge, leave our side's files with the other side's edits. Gives the lines added and removed.

    Raises InputError, after writing, with each conflict that is left for a person.
    """
    *commits, tree = merge_parties(path)
    with writing(path):
        now = read_texts(path)
        *versions, automatic = (_with_new_names(_texts_at(each, path), now) for each in (*commits, tree))
        base, ours, theirs = (EditedFolder(path, texts=texts) for texts in versions)
        sides = [edits_of(side) for side in (base, ours, theirs)]
        _refuse_changed_records(path, now, ours.texts, theirs.texts)
        conflicts = find_conflicts(ours, sides[0], sides[1], sides[2], ours.settings.renamed | theirs.settings.renamed)
        counts = carry_edits(sides[0], ours, sides[2])
        carry_hand_edits(ours, theirs, _rule_files(automatic), _rule_files(now))
        drop_rejected(ours)
        settled = {n for n, text in automatic.items() if conflict_lines(text) and not conflict_lines(now.get(n, ""))}
        mark_conflicts(ours, conflicts, settled)
        results = dict[str, str | None].fromkeys([*_rule_files(now), *_RECORDS])
        results |= {name: ours.texts.get(name) for name in (*ours.cues.files, *_RECORDS)}
        results |= {name: text for name, text in ours.rules.texts().items() if text.strip() or name in now}
        if CORRECTIONS_FILE in now:
            texts = (each.get(CORRECTIONS_FILE, "") for each in (base.texts, ours.texts, theirs.texts, now))
            results[CORRECTIONS_FILE] = merge_corrections(*texts)
        if WORDS_FILE in now:
            results[WORDS_FILE] = _known_words(ours.texts.get(WORDS_FILE, ""), now[WORDS_FILE])
        write_files(path, {name: text for name, text in results.items() if text != now.get(name)}, now)
        left = [(name, line) for name, text in read_texts(path).items() for line in conflict_lines(text)]
    message = "the two branches changed this in different ways"
    fix = "write what you want in place of the marked lines, and retrain; all that is not listed here is merged"
    if left:
        raise InputError(*(Diagnostic("merge-conflict", message, str(path / n), line, fix=fix) for n, line in left))
    return counts


def _texts_at(tree: str, path: Path) -> dict[str, str]:
    with checked_out(tree, path) as copy:
        return read_texts(copy)


def _with_new_names(texts: dict[str, str], now: Mapping[str, str]) -> dict[str, str]:
    """A version of the folder, in which each rule file that has been renamed since has its present name."""
    new = {name: set(text.split("\n")) for name, text in _rule_files(now).items() if name not in texts}
    for old in sorted(_rule_files(texts).keys() - now.keys()):
        headings = {line for line in texts[old].split("\n") if line[:1].strip() and line[0] != "#"}
        of_its_kind = (name for name in new if bool(run_of(now[name])) == bool(run_of(texts[old])))
        shared = {name: len(headings & new[name]) for name in of_its_kind}
        if shared and 2 * shared[name := max(shared, key=shared.__getitem__)] >= max(len(headings), 1):
            texts[name] = texts.pop(old)
            del new[name]
    return texts


def _rule_files(texts: Mapping[str, str]) -> dict[str, str]:
    return {n: text for n, text in texts.items() if is_rule_file(Path(n)) and not n.startswith(f"{RETIRED_FOLDER}/")}


def _refuse_changed_records(path: Path, now: Mapping[str, str], *sides: Mapping[str, str]) -> None:
    for name in _RECORDS:
        text, known = resolved(now.get(name, ""), BOTH), {line for s in sides for line in s.get(name, "").split("\n")}
        if not known.issuperset(text.split("\n")):
            is_retrained = run_of(text) not in {run_of(side.get(name, "")) for side in sides}
            message = "this was retrained" if is_retrained else "this generated file was edited"
            fix = "commit the merge" if is_retrained else "keep a copy if you need one, and delete it"
            raise input_error("changed", f"{message} since the merge began", path / name, fix=fix)


def _known_words(ours: str, now: str) -> str:
    """The words that our side learned, which have a number, and those that people wrote."""
    peoples = dict.fromkeys(line for line in resolved(now, BOTH).splitlines() if not line.partition("\t")[2].strip())
    learned = (line for line in (ours or resolved(now, OURS)).splitlines() if line.partition("\t")[2].strip())
    return "".join(f"{line}\n" for line in (*peoples, *learned))
