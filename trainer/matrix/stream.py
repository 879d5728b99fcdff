"""A corpus as one stream of numbered words."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ...dsl.arrays import Array, starts_of
from ...dsl.text.analysis import Analysis
from ...dsl.text.scanner import Words
from ...dsl.text.texts import Content, encode
from ...dsl.text.word_table import WordTable


class Stream(NamedTuple):
    words: Words
    """Numbers that stand for `forms`."""
    forms: list[str]
    """Folded, unstemmed words."""
    stem_of: Array
    """By form: the number of its stem, counting from 1."""


def read_stream(texts: Sequence[Content], analysis: Analysis) -> Stream:
    spelled: list[str] = []
    table = WordTable(spelled.extend)
    parts = [table.words(part) for part in encode(texts)]
    forms: dict[str, int] = {}
    form_of = np.array([forms.setdefault(word, len(forms)) for word in spelled], np.int32)
    stems: dict[str, int] = {}
    stem_of = np.array([stems.setdefault(stem, len(stems) + 1) for stem in analysis.stems(list(forms))], np.int32)
    starts = starts_of(np.concatenate([np.diff(part.starts) for part in parts]))
    return Stream(Words(starts, form_of[np.concatenate([part.numbers for part in parts])]), list(forms), stem_of)
