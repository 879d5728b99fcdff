"""Which file a category's learned rules go to."""

from ...dsl.folder.taxonomy import Taxonomy
from ...dsl.text.words import split_words

_CATEGORIES_A_FILE = 200
_LONGEST_NAME_BYTES = 80
_RESERVED_ON_WINDOWS = {"con", "prn", "aux", "nul", *(f"{port}{i}" for port in ("com", "lpt") for i in range(10))}


def file_names(taxonomy: Taxonomy) -> dict[int, str]:
    """A name, without folder or suffix, for each category in the order of an outline.

    A subtree of moderate size shares a file that is named after its top. Equal names share a file too.
    """
    children = [[c for c in each if taxonomy.parents[c][0] == parent] for parent, each in enumerate(taxonomy.children)]
    sizes = [1] * len(children)
    for category in reversed(taxonomy.top_down):
        sizes[category] += sum(sizes[child] for child in children[category])
    roots = [category for category, parents in enumerate(taxonomy.parents) if not parents]
    is_long_list = sum(sizes[root] == 1 for root in roots) > _CATEGORIES_A_FILE
    names: dict[int, str] = {}
    waiting = roots[::-1]
    while waiting:
        category = waiting.pop()
        waiting += children[category][::-1]
        parents = taxonomy.parents[category]
        if parents and (sizes[parents[0]] <= _CATEGORIES_A_FILE or sizes[category] < _CATEGORIES_A_FILE // 20):
            names[category] = names[parents[0]]
        else:
            slug = _slug(taxonomy.names[category])
            names[category] = slug[:2] if is_long_list and sizes[category] == 1 else slug
    return names


def _slug(name: str) -> str:
    words = split_words(name)
    slug = "".join(word if len(word) == 1 and not word.isascii() else f"-{word}-" for word in words)
    slug = slug.replace("--", "-").strip("-").encode()[:_LONGEST_NAME_BYTES].decode(errors="ignore")
    return f"{slug}-category".lstrip("-") if not slug or slug in _RESERVED_ON_WINDOWS else slug
