"""Lowers the worth of the rules whose words, to a teacher, have nothing to do with their category.

Most of those are accidents, such as the name of a firm. Sifting then keeps only the ones that held-out documents need.
"""

from collections.abc import Sequence

import numpy as np

from ..indexing.teacher import Teacher, centred
from ..indexing.terms import Terms
from .drafts import NAME_WORTH, Draft

_NEAR = 0.3  # a rule with so high a cosine keeps all its worth
_STEEPNESS = 12.0  # below that, the worth falls e times for each 1 / 12


def with_teachers_doubts(drafts: Sequence[list[Draft]], terms: Terms, teacher: Teacher) -> list[list[Draft]]:
    """`drafts` has each category's, for each sample."""
    rules = list(dict.fromkeys(rule for each in drafts for draft in each for rule in draft.rules))
    asked = ([word for term in rule if term >= 0 for word in terms[term].words] for rule in rules)
    wordings = [" ".join(word.strip("*=") for word in words) for words in asked]
    if not rules:
        return list(drafts)
    words, categories = centred(teacher.words(wordings, "the rules")), centred(teacher.categories)
    place = {rule: i for i, rule in enumerate(rules)}

    def doubted(draft: Draft, category: int) -> Draft:
        cosines = np.einsum("ij,j", words[[place[rule] for rule in draft.rules]], categories[category])
        shares = np.exp(_STEEPNESS * np.minimum(cosines.astype(np.float64).round(2) - _NEAR, 0))
        return draft._replace(worths=draft.worths * np.where(draft.worths == NAME_WORTH, 1, shares))

    return [[doubted(draft, category) for category, draft in enumerate(each)] for each in drafts]
