"""The three output tables of the paper's HPBOOLRULE, as CSV."""

import io
from collections.abc import Iterable, Sequence
from typing import Any

from ...dsl.folder.rule_set import RuleSet
from ...dsl.language.printer import operand_text
from ...dsl.language.syntax import atoms_of
from ...dsl.tools.check import located_rules
from ..batch.sheets import sheet_writer
from ..corpus.document import Document
from ..learners.boollear import Search
from ..learners.candidates import first_candidates
from ..methods.registry import options_in
from ..running.workers import Workers
from ..stages.rules import search_of, searchers_of
from ..training.reading import plain_sample


def rule_tables(rule_set: RuleSet, documents: Sequence[Document]) -> dict[str, bytes]:
    """By file name. Without documents, the candidate terms are just those that rules and cues use."""
    rules = list(enumerate(located_rules(rule_set), 1))
    terms = [
        (b.category, i, operand_text(atom), int(helps)) for i, (b, r) in rules for atom, helps in atoms_of(r.expression)
    ]
    used = [
        *((row[0], row[2]) for row in terms),
        *((b.category, operand_text(cue.term)) for b in rule_set.blocks for cue in b.cues),
    ]
    return {
        "rules.csv": _csv(
            ("category", "rule_id", "rule", "kind", "confidence", "rank", "file", "line"),
            (
                (
                    b.category,
                    i,
                    r.text,
                    "never" if r.never else "evidence" if r.confidence else "decisive",
                    r.confidence,
                    r.rank or None,
                    b.file,
                    r.line,
                )
                for i, (b, r) in rules
            ),
        ),
        "rule_terms.csv": _csv(("category", "rule_id", "term", "present"), terms),
        "candidate_terms.csv": _csv(
            ("category", "term", "g_score", "positives", "negatives"),
            _candidates(rule_set, documents)
            if documents
            else ((*pair, None, None, None) for pair in dict.fromkeys(used)),
        ),
    }


def _candidates(rule_set: RuleSet, documents: Sequence[Document]) -> Iterable[tuple[Any, ...]]:
    options = options_in(rule_set.settings)
    sample, search = plain_sample(documents, rule_set.taxonomy, options, Workers()), search_of(options, Search())
    problem = searchers_of(sample)().problems[0]
    for category, identifier in enumerate(rule_set.taxonomy.ids):
        found = first_candidates(problem, sample.positives(category), search.g, search.support, search.candidates)
        for term, g, tp, fp in found.tolist():
            yield identifier, operand_text(sample.terms[int(term)]), round(g, 2), int(tp), int(fp)


def _csv(header: Sequence[str], rows: Iterable[Sequence[Any]]) -> bytes:
    with sheet_writer(file := io.BytesIO(), ".csv") as write:
        for row in (header, *rows):
            write(row)
    return file.getvalue()
