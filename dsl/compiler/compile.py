"""From a rule set to a model."""

import hashlib
import math
from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..engine.automaton import Automaton, build_automaton
from ..engine.evidence import DECISIVE, EVIDENCE, NEVER
from ..folder.neighbours import neighbours_text
from ..folder.rule_set import RuleSet
from ..folder.weights import GATED
from ..language.canonical import canonical, stems_of
from ..language.postfix import stored_term
from ..language.printer import term_text
from ..language.syntax import ANY_WORD, And, Call, Cue, Expression, Rule, Term, asked_terms, atoms_of, terms_of
from ..native.arrays import Lists, lists_of, read_only, take_lists
from ..text.words import is_pattern
from .edits import States, compile_edits, edited_categories
from .meaning import compile_meaning
from .model import Model, Pin, Places
from .neighbours import NO_NEIGHBOURS, compile_neighbours
from .positional import compile_positional, is_positional
from .programs import compile_programs
from .spellings import with_other_spellings
from .tables import compile_sources, compile_tables


class _Stated(NamedTuple):
    """A rule, with the category and the file that it is in."""

    category: int
    file: int
    rule: Rule


def compile_rule_set(rule_set: RuleSet) -> Model:
    edited, is_gated = edited_categories(rule_set), bool(rule_set.weights and rule_set.weights.kind == GATED)
    rule_set = with_other_spellings(rule_set)
    settings, taxonomy, blocks = rule_set.settings, rule_set.taxonomy, rule_set.blocks
    files = {file: i for i, file in enumerate(dict.fromkeys(block.file for block in blocks))}
    stated = [_Stated(taxonomy.number[b.category], files[b.file], rule) for b in blocks for rule in b.rules]
    if settings.decision == "first-match":
        stated.sort(key=lambda each: each.rule.rank or math.inf)
    cues = [(taxonomy.number[b.category], files[b.file], cue) for b in blocks for cue in b.cues]
    withdrawn = (term for each in edited.values() for rule in each.withdrawn for term in terms_of(rule.expression))
    written = dict.fromkeys(term for each in stated for term in terms_of(_tested(each.rule)))
    cue_terms = {term: i for i, term in enumerate(dict.fromkeys(cue.term for _, _, cue in cues))}
    neighbours = rule_set.neighbours or NO_NEIGHBOURS
    neighbours, meaning = NO_NEIGHBOURS if neighbours.meaning else neighbours, neighbours.meaning
    index_terms = list(map(stored_term, neighbours.terms))
    plain = list(
        dict.fromkeys(Term(term.words) for term in (*written, *withdrawn))
        | dict.fromkeys(Term(term.words) if term.gaps else term for term in (*cue_terms, *index_terms))
    )
    stem_of = stems_of(plain, settings.analysis)
    distinct = _distinct(stated, stem_of | stems_of([ANY_WORD], settings.analysis))
    rules = list(distinct.values())
    atoms = [atoms_of(_tested(each.rule)) for each in rules]
    placed = [atom for each in atoms for atom, _ in each if is_positional(atom)]
    placed = list(dict.fromkeys([*placed, *(term for term in cue_terms if term.gaps)]))
    fields = sorted({term.field for term in written} - {""})

    stems, patterns, automaton, phrases, state_of = _compile_terms(plain, placed, stem_of)
    programs = compile_programs([_tested(each.rule) for each in rules], state_of, len(automaton.failure))

    cue_rows = [(state_of[cue.term], category, cue.weight, cue.is_tied > is_gated) for category, _, cue in cues]
    sources, order = compile_sources(
        np.array([NEVER if r.never else EVIDENCE if r.confidence else DECISIVE for _, _, r in rules]),
        np.array([each.category for each in rules]),
        np.array([each.rule.confidence or 1.0 for each in rules]),
        lists_of([list(dict.fromkeys(state_of[atom] for atom, helps in each if helps)) for each in atoms]),
        np.array([sum(len(term.words) for term in asked_terms(each.rule.expression)) for each in rules]),
        np.array(cue_rows).reshape(-1, 4).T,
        len(automaton.failure),
    )
    cue_places = np.array([(cue_terms[cue.term], file, cue.line) for _, file, cue in cues], np.int32).reshape(-1, 3)
    index_states = np.array([state_of[term] for term in index_terms], np.int32)
    index, ids = compile_neighbours(
        neighbours, index_states, len(automaton.failure), taxonomy, settings.decision == "single"
    )
    rule_files, rule_lines = np.array([(each.file, each.rule.line) for each in rules], np.int32).reshape(-1, 2).T
    model = Model(
        _revision(rule_set, distinct, cues, stem_of),
        settings,
        list(taxonomy.ids),
        list(taxonomy.names),
        stems,
        patterns,
        list(files),
        Places([each.rule.text for each in rules], np.arange(len(rules), dtype=np.int32), rule_files, rule_lines),
        Places([term_text(term).strip('"') for term in cue_terms], *cue_places[order].T.copy()),
        compile_tables(automaton, programs, sources, index, rule_set.weights, taxonomy, settings.decision),
        read_only(compile_positional(placed, state_of, phrases, fields)),
        fields,
        rule_set.neighbours.ids if rule_set.neighbours and meaning else ids,
        compile_meaning(rule_set.neighbours, taxonomy),
        Pin(meaning.model, meaning.digest, meaning.packed) if meaning else Pin("", "", np.zeros(0, np.uint8)),
    )
    if not is_gated:
        return model
    is_learned = [cue.weight > 0 and (block.is_generated or cue.is_tied) for block in blocks for cue in block.cues]
    edits = model.tables.edits._replace(is_learned=np.array(is_learned, np.uint8)[order])
    numbered = ((i, each.category, each.rule) for i, each in enumerate(rules))
    edits = compile_edits(States(model), edited, numbered, sources.rule_terms, edits, len(automaton.failure))
    return replace(model, tables=model.tables._replace(edits=read_only(edits)))


def _tested(rule: Rule) -> Expression:
    """A catch-all needs no test, and so no pattern that every word would have to be matched against."""
    return And(()) if rule.expression == ANY_WORD else rule.expression


def _compile_terms(
    plain: list[Term], placed: list[Term | Call], stem_of: Mapping[str, str]
) -> tuple[list[str], list[str], Automaton, Lists, dict[Term | Call, int]]:
    """The stems, the patterns, the automaton, each state's symbols, and each term's state."""
    spellings = dict.fromkeys(stem_of.values())
    stand_ins = [f"#{i}" for i in range(len(placed))]  # stems that no word has, to give these terms states
    stems = [spelling for spelling in spellings if not is_pattern(spelling)] + stand_ins
    patterns = [spelling for spelling in spellings if is_pattern(spelling)]
    symbol = {spelling: i for i, spelling in enumerate(stems + patterns, 1)}
    spelled = [[symbol[stem_of[word]] for word in term.words] for term in plain]
    phrases = lists_of([*spelled, *([symbol[each]] for each in stand_ins), []])
    automaton, states = build_automaton(Lists(phrases.starts[:-1], phrases.items), len(stems), len(patterns))
    term_of = np.full(len(automaton.failure), len(states))
    term_of[states] = np.arange(len(states))
    state_of = dict(zip([*plain, *placed], states.tolist(), strict=True))
    return stems, patterns, automaton, take_lists(phrases, term_of), state_of


def _distinct(stated: list[_Stated], stem_of: Mapping[str, str]) -> dict[tuple[int, bool, str], _Stated]:
    """Of a category's equal rules, keep the first of the strongest."""
    distinct: dict[tuple[int, bool, str], _Stated] = {}
    for each in stated:
        key = (each.category, each.rule.never, canonical(each.rule.expression, stem_of))
        if key not in distinct or each.rule.strength > distinct[key].rule.strength:
            distinct[key] = each
    return distinct


def _revision(
    rule_set: RuleSet,
    rules: dict[tuple[int, bool, str], _Stated],
    cues: list[tuple[int, int, Cue]],
    stem_of: Mapping[str, str],
) -> str:
    """A hash of all that affects tags, and so not of comments, layout, file names or categories' names."""
    settings, taxonomy, weights = rule_set.settings, rule_set.taxonomy, rule_set.weights
    rule_lines = [f"{key} {each.rule.confidence}" for key, each in rules.items()]
    cue_lines = [f"{c} {canonical(cue.term, stem_of)} {cue.weight}{' tied' * cue.is_tied}" for c, _, cue in cues]
    facts = [
        repr(
            (settings.language, settings.stemming, settings.synonyms, settings.decision, taxonomy.ids, taxonomy.parents)
        ),
        *(rule_lines if settings.decision == "first-match" else sorted(rule_lines)),
        *sorted(cue_lines),
        *["html"] * settings.html,
        *["units"] * settings.analysis.parts_units,
        *filter(None, [settings.known_words, *(weights.fitted[weights.seen] if weights else ())]),
    ]
    digest = hashlib.sha256("\n".join(facts).encode())
    if weights:
        table = weights.table[weights.seen, : None if weights.has_regions else -2]
        digest.update(weights.seen.tobytes() + table.astype("<f8").tobytes())
    if rule_set.neighbours:
        digest.update(neighbours_text(rule_set.neighbours, taxonomy).encode())
    return digest.hexdigest()[:16]
