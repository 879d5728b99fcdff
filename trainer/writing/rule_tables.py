"""The three output tables of the paper's HPBOOLRULE, as CSV."""

import io
from collections.abc import Iterable, Sequence
from typing import Any

from ...corpus.batch.sheets import sheet_writer
from ...corpus.documents.document import Document
from ...corpus.parallel.workers import Workers
from ...dsl.folder.rule_set import RuleSet
from ...dsl.language.printer import operand_text
from ...dsl.language.syntax import atoms_of
from ...dsl.tools.check import located_rules
from ..indexing.sampling import plain_sample
from ..learning.boollear import Search
from ..learning.candidates import first_candidates
from ..learning.rules import search_of, searchers_of
from ..methods.registry import options_in


def rule_tables(rule_set: RuleSet, documents: Sequence[Document]) -> dict[str, bytes]:
    """By file name. Without documents, the candidate terms are just those that rules and cues use."""
    rules, terms = list[tuple[Any, ...]](), list[tuple[Any, ...]]()
    for i, (block, rule) in enumerate(located_rules(rule_set), 1):
        kind = "never" if rule.never else "evidence" if rule.confidence else "decisive"
        rules.append((block.category, i, rule.text, kind, rule.confidence, rule.rank or None, block.file, rule.line))
        terms += ((block.category, i, operand_text(atom), int(helps)) for atom, helps in atoms_of(rule.expression))
    used = [(category, term) for category, _, term, _ in terms]
    used += ((block.category, operand_text(cue.term)) for block in rule_set.blocks for cue in block.cues)
    unmeasured = ((*pair, None, None, None) for pair in dict.fromkeys(used))
    candidates = _candidates(rule_set, documents) if documents else unmeasured
    return {
        "rules.csv": _csv(("category", "rule_id", "rule", "kind", "confidence", "rank", "file", "line"), rules),
        "rule_terms.csv": _csv(("category", "rule_id", "term", "present"), terms),
        "candidate_terms.csv": _csv(("category", "term", "g_score", "positives", "negatives"), candidates),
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
