"""Compiles each version of a rule file only once, so that an edit costs about one file's work."""

import contextlib
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path

from ..compiler.compile import linked
from ..compiler.model import Model
from ..compiler.parts import Compiler, Part, merged
from ..folder.project import Project
from ..folder.rule_set import RuleSet
from ..io.cache import Shelf, code_digest, digest
from .container import BadBundle, pack, unpack
from .flat import fields_in, sections_of


def compile_project(project: Project, outline: RuleSet | None = None) -> Model:
    """What `compile_rule_set` makes of its rule set. Raises InputError."""
    outline = outline or project.rule_set(whole=())
    return linked(outline, part_of_project(project, outline))


def part_of_project(project: Project, outline: RuleSet) -> Part:
    """`outline` can also be its whole rule set."""
    parts = _Parts(project, outline)
    groups = [list(names) for _, names in groupby(parts.keys, lambda name: project.files[name].run or name)]
    return merged([parts.empty, *parts.of(groups)])


class _Parts:
    """Generated files seldom change, and so are also kept as one part together."""

    def __init__(self, project: Project, outline: RuleSet) -> None:
        self._project, self._compiler, self._shelf = project, Compiler(outline.settings), Shelf("compiled")
        self.empty, settings = self._compiler.part([]), outline.settings
        maker = code_digest(Path(__file__).parents[1]), settings.analysis.fingerprint
        shared = maker, settings.format, settings.language, settings.stemming, settings.synonyms, bool(settings.scorer)
        manual, lists = {block.category for block in outline.blocks if block.is_manual}, repr(project.definitions())
        self.keys = dict[str, str]()
        """By the name of each file with a block: a hash of all that its part depends on."""
        for name, blocks in groupby(outline.blocks, lambda block: block.file):
            file = project.files[name]
            silenced = [block.category for block in blocks if block.is_generated and block.category in manual]
            self.keys[name] = digest(repr((shared, name, file.digest, silenced, lists * ("$" in file.text))), 64)

    def of(self, groups: list[list[str]]) -> Iterator[Part]:
        keys = [digest(" ".join(self.keys[name] for name in names), 64) for names in groups]
        found = list(map(self._stored, keys))
        singles = [names[0] for names, part in zip(groups, found, strict=True) if not part and len(names) == 1]
        blocks = self._project.blocks_in(singles)
        for names, key, part in zip(groups, keys, found, strict=True):
            if not part:
                each = [[name] for name in names]
                part = self._compiler.part(blocks.pop(names[0])) if len(names) == 1 else merged(list(self.of(each)))
                self._shelf.put_bytes(key, pack({}, sections_of(part._asdict())))
            yield part

    def _stored(self, key: str) -> Part | None:
        with contextlib.suppress(BadBundle):
            return Part(**fields_in(unpack(self._shelf.get_bytes(key))[1], self.empty._asdict()))
