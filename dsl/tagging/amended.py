"""Tags as a model would after the rules of a few categories changed, without compiling the whole model again.

The changed categories' rules are compiled by themselves. What they find in a document is then put beside what the
model's other rules and its cues find, and the model's own scorer and decision take it from there.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import count

import numpy as np

from ..compiler.compile import compile_rule_set, edited_in, linked
from ..compiler.edits import States, compile_edits, edited_categories
from ..compiler.model import Model
from ..compiler.parts import Compiler, Part
from ..engine.decide import Selection
from ..engine.edits import Edits
from ..engine.evidence import NEVER, Sources
from ..engine.pipeline import Engine, Tables
from ..folder.rule_set import RuleSet
from ..folder.taxonomy import flat_taxonomy
from ..language.syntax import Block, Rule
from ..native.arrays import Array, Lists, joined_lists, read_only, row_of_each, starts_of, take_lists
from ..text.fields import Content
from ..text.texts import encode
from .lexicon import Lexicon
from .reading import reader_of
from .results import Results
from .workspace import Workspace


class Base:
    """A compiled rule set that amendments start from. For one thread at a time."""

    def __init__(self, rule_set: RuleSet, part: Part | None = None) -> None:
        """`part` has the rule set's blocks, if they are compiled already."""
        self.part = part = part or Compiler(rule_set.settings).part(rule_set.blocks)
        self.rule_set, self.model, self.edited = rule_set, linked(rule_set, part), edited_in(rule_set, part)
        self.workspace, self.states = Workspace(self.model, Lexicon(self.model)), States(self.model)
        self.reader = reader_of(self.model)


class Amended:
    """The base model, in which each category of `rules` has these rules in place of its own.

    The first-match decision depends on the order of all rules, and so cannot be amended.
    """

    def __init__(self, base: Base, rules: Mapping[int, Sequence[Rule]]) -> None:
        self._base, model = base, base.model
        lines = count()  # by which the compiled rules are known again
        rules = {c: [rule._replace(line=next(lines)) for rule in each] for c, each in sorted(rules.items())}
        blocks = [Block(f"{category:09}", rules=list(each)) for category, each in rules.items()]
        settings = replace(model.settings, decision="flat")
        own = compile_rule_set(RuleSet(settings, flat_taxonomy(block.category for block in blocks), blocks))
        self._workspace, self._first_term = Workspace(own, Lexicon(own)), len(model.tables.automaton.failure)
        # A tied cue counts where a rule asks for its term, so the model's terms keep their numbers.
        spellings, (starts, symbols) = ["", *own.stems, *own.patterns], own.positional.phrases
        phrases = ([spellings[each] for each in phrase.tolist()] for phrase in np.split(symbols, starts[1:-1]))
        known = (0 if "#" in "".join(phrase) else base.states.of_spellings(phrase) for phrase in phrases)
        self._terms = np.array([term or self._first_term + i for i, term in enumerate(known)], np.int32)
        self._is_replaced = np.isin(model.tables.sources.rule_category, list(rules))
        self.tables = self._tables(own.tables.sources, np.array(sorted(rules), np.int32))
        if len(model.tables.gated.weights):
            self.tables = self.tables._replace(edits=read_only(self._edits(rules, own)))
        self._engine = Engine(self.tables, has_scorer=bool(model.tables.scorer.seen.any()), meaning=model.meaning)

    def _tables(self, own: Sources, categories: Array) -> Tables:
        tables, more = self._base.model.tables, len(self._terms)
        old, index = tables.sources, tables.neighbours
        sources = Sources(
            np.append(np.where(self._is_replaced, np.uint8(NEVER), old.rule_kind), own.rule_kind),
            np.append(old.rule_category, categories[own.rule_category]),
            np.append(old.rule_confidence, own.rule_confidence),
            joined_lists(old.rule_terms, Lists(own.rule_terms.starts, self._terms[own.rule_terms.items])),
            np.append(old.rule_words, own.rule_words),
            Lists(np.pad(old.cues.starts, (0, more), "edge"), old.cues.items),
            old.cue_weights,
            np.pad(old.first_tied, (0, more), constant_values=len(old.cue_weights)),
            old.cue_shape,
        )
        gates = tables.scorer.seen.copy()
        gates[sources.rule_category[sources.rule_kind != NEVER]] = 1
        padded = {name: np.pad(getattr(index, name), (0, more)) for name in ("idf", "term_blocks", "first_run")}
        hierarchy = tables.hierarchy._replace(gates=gates)
        return read_only(tables._replace(sources=sources, hierarchy=hierarchy, neighbours=index._replace(**padded)))

    def _edits(self, rules: Mapping[int, Sequence[Rule]], own: Model) -> Edits:
        """What the model's rules mean to its gated scorer, with the compiled rules `own` numbered after them."""
        base, old, sources = self._base, self._base.model.tables.edits, self.tables.sources
        listed, first = [(c, rule) for c, each in rules.items() for rule in each], len(old.claims)
        numbered = ((first + i, *listed[line]) for i, line in enumerate(own.rules.line.tolist()))
        more = 0, len(own.rules.line)
        old = old._replace(claims=np.pad(old.claims, more), shares=np.pad(old.shares, more, constant_values=1))
        edited = base.edited | edited_categories(base.rule_set, rules)
        asks = sources.rule_terms
        if len(old.categories):
            asks = joined_lists(old.asks, take_lists(asks, np.arange(first, len(asks.starts) - 1)))
        return compile_edits(base.states, edited, numbered, asks, old, len(sources.first_tied))

    def slices(self, documents: Sequence[Content], selection: Selection) -> Iterator[Results]:
        """As a Tagger's, but without reasons."""
        for texts in encode(documents):
            (hits, fired), (own_hits, own_fired) = self._base.workspace.found(texts), self._workspace.found(texts)
            terms = self._terms[own_hits.terms]
            is_new = terms >= self._first_term
            starts, order = _merged(hits.starts, np.ones(len(hits.terms), bool), own_hits.starts, is_new)
            columns = (np.append(*pair)[order] for pair in zip(hits[1:4], (terms, *own_hits[2:4]), strict=True))
            every = np.ones(len(own_fired.items), bool)
            bounds, places = _merged(fired.starts, ~self._is_replaced[fired.items], own_fired.starts, every)
            rules = np.append(fired.items, own_fired.items + np.int32(len(self._is_replaced)))[places]
            ask = self._base.reader and partial(self._base.reader.ask, texts, None)
            found = (starts, *columns, hits.lengths), (bounds, rules)
            tags, marks, _, ranked, _ = self._engine.conclude(*found, selection, False, ask)
            yield Results(self._base.model, tags, marks, None, ranked)


def _merged(first: Array, first_kept: Array, second: Array, second_kept: Array) -> tuple[Array, Array]:
    """Join two sets of lists, given by their starts, list by list. Gives the starts, and the places of the items."""
    owners = np.append(row_of_each(first), row_of_each(second))
    kept = np.flatnonzero(np.append(first_kept, second_kept))
    return starts_of(np.bincount(owners[kept], minlength=len(first) - 1)), kept[np.argsort(owners[kept], kind="stable")]
