"""What the ledger is to say of a training."""

from dataclasses import replace

import orjson

from ...corpus.evaluation.trained_on import MOST_REMEMBERED, hashes_text, witnesses_of
from ...dsl.editing.edited import EditedFolder, learned_rules
from ...dsl.editing.moves import parents_of
from ...dsl.folder.ledger import Ledger
from ..methods.training import Training
from ..options import DECISION, Job, Options
from ..reading.settling import Settled


def next_ledger(job: Job, folder: EditedFolder, settled: Settled, training: Training, options: Options) -> Ledger:
    """The folder's lines are as they will be written. The ledger's cues and hashes are still those of the old files."""
    corpus, sample, learned, taxonomy = training.corpus, training.sample, training.learned, settled.taxonomy
    if folder.ledger.decision not in ("", learned.decision) and not options[DECISION]:
        change = f"The decision is now {learned.decision}, and was {folder.ledger.decision}."
        given = "one label" if learned.decision == "single" else "several labels"
        job.notes.append(f"{change} A document can now get {given}.")
    ledger = replace(
        folder.ledger,
        rules=folder.learned | {category: learned_rules(folder.rules, category) for category in taxonomy.ids},
        categories=settled.categories.digests,
        older=settled.splits,
        decision="" if options[DECISION] else learned.decision,
    )
    if job.only:
        return ledger
    real = sample.of_real_labels()
    sizes = zip(taxonomy.ids, real.own_sizes.tolist(), strict=True) if len(real) <= MOST_REMEMBERED else ()
    return replace(
        ledger,
        documents=witnesses_of(corpus.checksums[: corpus.learned_from]),
        held_out=orjson.dumps(learned.baseline._asdict()).decode() if learned.baseline else "",
        labelled=hashes_text(corpus.digests[sample.is_real]),
        examples={category: size for category, size in sizes if size},
        parents=parents_of(taxonomy),
    )
