"""Which categories a training may change, and which of those may keep what they have."""

from typing import NamedTuple

from ...corpus.documents.resolving import category_named
from ...dsl.editing.edited import EditedFolder
from ...dsl.editing.moves import categories_that_lost_descendants
from ...dsl.errors import input_error
from ..methods.choosing import is_as_before
from ..options import Job, Options
from ..reading.settling import Settled


class Scope(NamedTuple):
    trained: set[int]
    comparable: set[int]
    """Those whose old rules and cues were learned in the same way, from the same descendants."""


def scope_of(job: Job, folder: EditedFolder, settled: Settled, options: Options) -> Scope:
    taxonomy, keeps_old = settled.taxonomy, folder.ledger.run and is_as_before(folder, options)
    if job.only and not keeps_old:
        message = "--only needs a trained folder, with the same options and kind of scorer"
        raise input_error("only", message, fix="train all categories")
    trained = set(range(len(taxonomy.ids)))
    if job.only:
        tops = (category_named(taxonomy, name) for name in (*job.only, *job.renames.values()))
        trained = set().union(*map(taxonomy.with_descendants, tops))
    if not keeps_old or settled.releases.moved:
        return Scope(trained, set())
    known = {*folder.ledger.categories, *job.renames.values(), *folder.rules.blocks}
    known -= categories_that_lost_descendants(folder.ledger.parents, taxonomy, job.renames)
    return Scope(trained, {category for category in trained if taxonomy.ids[category] in known})
