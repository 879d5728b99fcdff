"""Terms that match by spelling: starts and ends of words (`asyl*`), and exact spellings of a stem (`=lead`)."""

from collections.abc import Container

import numpy as np

from ...corpus.words.stream import Stream, frequencies_of
from ...dsl.language.syntax import Term
from ...dsl.native.arrays import Array, Numbering, row_of_each, starts_of
from ...dsl.text.analysis import Analysis
from .terms import Terms
from .vocabulary import AFFIX_SCALE, is_substantial, masses_of

_AFFIX_LETTERS = (4, 5, 6, 8)  # beside starts and ends that are words themselves
_SHORTEST_RULE = 5  # letters; a shorter word is within many others by chance
_MOST_OF_ONE_STEM = 0.9  # of its documents; beyond that, a part of a word says only what the stem does
# A part of a word helps where words are too rare for weights of their own. Any other would only cost time in tagging.
_RARE, _RARE_SHARE = 3, 0.1  # the documents of a rare stem, and the share of a part's documents that such stems have
_LONGEST_WORD = 40
_LEAST_DOCUMENTS = 3  # that hold an exact spelling, and that hold only other spellings of its stem


def with_affixes(terms: Terms, stream: Stream, is_barred: Array, real: Container[str], analysis: Analysis) -> Terms:
    """Add the starts and ends that words of several stems share. Those that are `real` words can be rules."""
    counts, masses = frequencies_of(stream.words, np.arange(len(terms.forms), dtype=np.int32), masses_of(stream.words))
    word_of, is_rule = terms.word_of_form, np.append(terms.vocabulary.is_rule, False)
    forms = [i for i in np.flatnonzero(~is_barred).tolist() if terms.forms[i].isalpha()]
    forms = [i for i in forms if _AFFIX_LETTERS[0] <= len(terms.forms[i]) <= _LONGEST_WORD]
    plain = {i: analysis.plain(terms.forms[i]) for i in forms}
    words = [word for i, word in plain.items() if is_rule[word_of[i]] and terms.forms[i] in real]
    ends, starts, numbers = set(words), set(analysis.stems(words)), Numbering()
    held = [
        [numbers[f"{word[:n]}*"] for n in lengths if n in _AFFIX_LETTERS or word[:n] in starts]
        + [numbers[f"*{word[-n:]}"] for n in lengths if n in _AFFIX_LETTERS or word[-n:] in ends]
        for word in plain.values()
        for lengths in [range(_AFFIX_LETTERS[0], len(word) + 1)]
    ]
    affixes = np.array([affix for each in held for affix in each], np.int64)
    owners = np.array(list(plain), np.int64)[row_of_each(starts_of(np.array(list(map(len, held)), np.int64)))]
    keys, examples, pairs = np.unique(affixes << 32 | terms.stem_of[owners], return_index=True, return_inverse=True)
    of_pairs = np.bincount(pairs, counts[owners])
    # Stems are numbered as the threads met them, so a tie is settled by the terms' numbers.
    order = np.lexsort((word_of[owners[examples]], of_pairs, keys >> 32))
    commonest = order[np.diff(keys[order] >> 32, append=-1) != 0]
    is_kept = of_pairs[commonest] < _MOST_OF_ONE_STEM * np.bincount(affixes, counts[owners])
    is_kept &= is_substantial(np.bincount(affixes, masses[owners]).round(9), AFFIX_SCALE)
    is_rare = np.bincount(terms.stem_of, counts[:-1])[terms.stem_of[owners]] <= _RARE
    is_kept &= np.bincount(affixes, counts[owners] * is_rare) >= _RARE_SHARE * np.bincount(affixes, counts[owners])
    kept = sorted((text, number) for text, number in numbers.items() if is_kept[number])
    are_rules = [len(text) > _SHORTEST_RULE and (text[1:] in ends or text[:-1] in starts) for text, _ in kept]
    heads = word_of[owners[examples[commonest[[number for _, number in kept]]]]]
    return terms.with_others([Term((text,)) for text, _ in kept], heads, AFFIX_SCALE, np.array(are_rules, bool))


def with_exact_terms(terms: Terms, stream: Stream, is_barred: Array) -> Terms:
    """Add an exact term for each spelling that could tell more than its stem does. Only rules use them."""
    masses, heads = masses_of(stream.words), terms.word_of_form
    of_forms = frequencies_of(stream.words, np.arange(len(stream.forms), dtype=np.int32), masses)[0][:-1]
    others = frequencies_of(stream.words, stream.stem_of, masses)[0][stream.stem_of] - of_forms
    is_chosen = (np.minimum(of_forms, others) >= _LEAST_DOCUMENTS) & np.append(terms.vocabulary.is_plain, False)[heads]
    chosen = sorted(np.flatnonzero(is_chosen & ~is_barred).tolist(), key=stream.forms.__getitem__)
    return terms.with_others([Term((f"={stream.forms[form]}",)) for form in chosen], heads[chosen], scale=0)
