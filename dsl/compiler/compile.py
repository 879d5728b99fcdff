"""From a rule set to a model. Its blocks are compiled into a part, which is then linked with the rest."""

import hashlib
from collections import defaultdict
from dataclasses import replace
from itertools import compress
from typing import Any

import numpy as np
import orjson

from ..engine.automaton import Automaton, build_automaton
from ..engine.evidence import EVIDENCE, NEVER
from ..folder.neighbours import neighbours_text
from ..folder.rule_set import RuleSet
from ..folder.weights import GATED
from ..language.postfix import expression_of, rule_of, stored_term
from ..language.syntax import Term, terms_of
from ..native.arrays import Array, Lists, lists_by, read_only, starts_of, take_lists
from ..text.words import is_pattern
from .edits import Edited, States, compile_edits, edited_categories
from .meaning import compile_meaning
from .model import Model, Pin, Places
from .neighbours import NO_NEIGHBOURS, compile_neighbours
from .parts import PLACED, Compiler, Part
from .positional import compile_positional
from .programs import link_programs
from .tables import compile_sources, compile_tables


def compile_rule_set(rule_set: RuleSet) -> Model:
    return linked(rule_set, Compiler(rule_set.settings).part(rule_set.blocks))


def linked(rule_set: RuleSet, part: Part) -> Model:
    """`part` has the rules and the cues. Of the rule set's blocks, only the tied cues are read."""
    settings = rule_set.settings
    taxonomy = rule_set.taxonomy
    weights = rule_set.weights
    compiler = Compiler(rule_set.settings)
    edited, is_gated = edited_in(rule_set, part), bool(weights and weights.kind == GATED)
    files = {file: i for i, file in enumerate(dict.fromkeys(part.files))}
    file_of, category_of = np.array([files[each] for each in part.files], np.int32), _categories(rule_set, part)
    distinct = _distinct(part, category_of, settings.decision == "first-match")
    kept = np.array(list(distinct.values()), np.int64)
    rules, cues = part.rules[kept], part.cues
    neighbours = rule_set.neighbours or NO_NEIGHBOURS
    neighbours, meaning = NO_NEIGHBOURS if neighbours.meaning else neighbours, neighbours.meaning

    placed = dict[Any, int]()
    placed |= {expression_of(orjson.loads(t[1:])): i for i, t in enumerate(part.terms) if t[:1] == PLACED}
    withdrawn = [rule.expression for each in edited.values() for rule in each.withdrawn]
    index_terms = [Term(stored_term(each).words) for each in neighbours.terms]
    more = [*(Term(term.words) for each in (*placed, *withdrawn) for term in terms_of(each)), *index_terms]
    stems, patterns, automaton, phrases, states = _compile_terms([*part.terms, *map(compiler.key_of, more)])
    state_of: dict[Any, int] = dict(zip(more, states[len(part.terms) :].tolist(), strict=True))
    state_of |= {atom: int(states[term]) for atom, term in placed.items()}
    count, fields = len(automaton.failure), sorted({term.field for each in placed for term in terms_of(each)} - {""})

    asks = lists_by(part.asks["rule"], states[part.asks["term"]], len(part.rules))
    of_rules = rules["kind"], category_of[rules["block"]], part.reals[kept, 0], take_lists(asks, kept), rules["words"]
    of_cues = states[cues["term"]], category_of[cues["block"]], part.cue_weights, cues["is_tied"] > is_gated
    sources, order = compile_sources(*of_rules, of_cues, count)
    index_states = np.array([state_of[term] for term in index_terms], np.int32)
    index, ids = compile_neighbours(neighbours, index_states, count, taxonomy, settings.decision == "single")
    programs, cues = link_programs(part.code, states, kept, count), cues.take(order)
    texts = [part.texts[i] for i in distinct.values()]
    model = Model(
        _revision(rule_set, part, distinct, category_of),
        settings,
        list(taxonomy.ids),
        list(taxonomy.names),
        stems,
        patterns,
        list(files),
        Places(texts, np.arange(len(kept), dtype=np.int32), file_of[rules["block"]], rules["line"].copy()),
        [part.written[i] for i in distinct.values()],
        Places(part.cue_texts, cues["text"].copy(), file_of[cues["block"]], cues["line"].copy()),
        compile_tables(automaton, programs, sources, index, weights, taxonomy, settings.decision),
        read_only(compile_positional(list(placed), state_of, phrases, fields)),
        fields,
        rule_set.neighbours.ids if rule_set.neighbours and meaning else ids,
        compile_meaning(rule_set.neighbours, taxonomy),
        Pin(meaning.model, meaning.digest, meaning.packed) if meaning else Pin("", "", np.zeros(0, np.uint8)),
    )
    if not is_gated:
        return model
    is_learned = (sources.cue_weights > 0) & (cues["is_generated"] | cues["is_tied"] > 0)
    edits = model.tables.edits._replace(is_learned=is_learned.astype(np.uint8))
    numbered = (
        (i, int(sources.rule_category[i]), rule._replace(expression=compiler.spellings.widened(rule.expression)))
        for i in np.flatnonzero(np.isin(sources.rule_category, list(edited))).tolist()
        for rule in [model.rule(i)]
    )
    edits = compile_edits(States(model), edited, numbered, sources.rule_terms, edits, count)
    return replace(model, tables=model.tables._replace(edits=read_only(edits)))


def edited_in(rule_set: RuleSet, part: Part) -> dict[int, Edited]:
    """The categories whose rules are not those that a gated scorer was fitted with."""
    if not (weights := rule_set.weights) or weights.kind != GATED:
        return {}
    rules, owners = defaultdict[int, list[int]](list), _categories(rule_set, part)[part.rules["block"]].tolist()
    for rule, category in compress(enumerate(owners), (part.rules["kind"] != NEVER).tolist()):
        rules[category].append(rule)
    tied = {rule_set.taxonomy.number[part.categories[each]] for each in part.cues["block"][part.cues["is_tied"] > 0]}
    changed = {
        category: [rule_of(orjson.loads(part.written[each])) for each in rules[category]]
        for category in np.flatnonzero(weights.seen).tolist()
        if category in tied
        or "|".join(sorted({part.cells[each] for each in rules[category]})) != weights.fitted[category]
    }
    return edited_categories(rule_set, changed)


def _categories(rule_set: RuleSet, part: Part) -> Array:
    return np.array([rule_set.taxonomy.number[each] for each in part.categories], np.int32)


def _compile_terms(terms: list[str]) -> tuple[list[str], list[str], Automaton, Lists, Array]:
    """The stems, the patterns, the automaton, each state's symbols, and each term's state."""
    words = " ".join(terms).split(" ") if terms else []
    patterns = dict.fromkeys(each for each in dict.fromkeys(words) if is_pattern(each) and each[0] != PLACED)
    stems = [each for each in dict.fromkeys(words) if each not in patterns]
    symbol = {spelling: i for i, spelling in enumerate([*stems, *patterns], 1)}
    starts = starts_of(np.array([*(term.count(" ") + 1 for term in terms), 0]))
    phrases = Lists(starts, np.fromiter(map(symbol.__getitem__, words), np.int32, len(words)))
    automaton, states = build_automaton(Lists(phrases.starts[:-1], phrases.items), len(stems), len(patterns))
    term_of = np.full(len(automaton.failure), len(states))
    term_of[states] = np.arange(len(states))
    stems = [f"{PLACED}{i}" if stem[:1] == PLACED else stem for i, stem in enumerate(stems)]
    return stems, list(patterns), automaton, take_lists(phrases, term_of), states


def _distinct(part: Part, category_of: Array, is_ranked: bool) -> dict[tuple[int, bool, str], int]:
    """Of a category's equal rules, keep the first of the strongest."""
    kinds, distinct = part.rules["kind"], dict[tuple[int, bool, str], int]()
    keys = list(zip(category_of[part.rules["block"]].tolist(), (kinds == NEVER).tolist(), part.forms, strict=True))
    strengths = np.where(kinds == EVIDENCE, part.reals[:, 0], np.inf).tolist()
    for rule in np.argsort(part.reals[:, 1], kind="stable").tolist() if is_ranked else range(len(keys)):
        if strengths[rule] > strengths[distinct.setdefault(keys[rule], rule)]:
            distinct[keys[rule]] = rule
    return distinct


def _revision(rule_set: RuleSet, part: Part, rules: dict[tuple[int, bool, str], int], category_of: Array) -> str:
    """A hash of all that affects tags, and so not of comments, layout, file names or categories' names."""
    settings, taxonomy, weights = rule_set.settings, rule_set.taxonomy, rule_set.weights
    confidences = np.where(part.rules["kind"] == EVIDENCE, part.reals[:, 0], 0).tolist()
    rule_lines = [f"{key} {confidences[rule] or None}" for key, rule in rules.items()]
    cues = defaultdict[str, list[str]](list)
    for category, lines in compress(zip(category_of.tolist(), part.cue_facts, strict=True), part.cue_facts):
        cues[f"{category} "].append(lines)
    analysis = settings.language, settings.stemming, settings.synonyms
    facts = [
        repr((*analysis, settings.decision, taxonomy.ids, taxonomy.parents)),
        *(rule_lines if settings.decision == "first-match" else sorted(rule_lines)),
        *(start + _sorted_lines(own).replace("\n", f"\n{start}") for start, own in sorted(cues.items())),
        *["html"] * settings.html,
        *["units"] * settings.parts_units,
        *filter(None, [settings.known_words, *(weights.fitted[weights.seen] if weights else ())]),
    ]
    digest = hashlib.sha256()
    for place, fact in enumerate(facts):
        digest.update(b"\n" * bool(place) + fact.encode())
    if weights:
        table = weights.table[weights.seen, : None if weights.has_regions else -2]
        digest.update(weights.seen.tobytes() + table.astype("<f8").tobytes())
    if rule_set.neighbours:
        digest.update(neighbours_text(rule_set.neighbours, taxonomy).encode())
    return digest.hexdigest()[:16]


def _sorted_lines(texts: list[str]) -> str:
    """The lines of each of the texts are sorted already."""
    return texts[0] if len(texts) == 1 else "\n".join(sorted("\n".join(texts).split("\n")))
