"""Gives a folder that has a gated scorer a vote by meaning, with the default model."""

import json
from base64 import b64encode
from functools import cache

import numpy as np

from taxorule.dsl.embedding.models import ENGLISH, find_model
from taxorule.dsl.embedding.pinned import pinned_encoder
from taxorule.dsl.engine.meaning import FEATURES, rounded
from taxorule.dsl.text.fields import checksum_of

WEIGHTS = dict(zip(FEATURES, (0.5, 0.6, 0.3, 2.0, 0.2, -0.1), strict=True))


@cache
def model():
    """Its digest, and its encoder."""
    digest = find_model(ENGLISH, print).digest()
    return digest, pinned_encoder(ENGLISH, digest, np.zeros(0, np.uint8))


def add_vote(folder, examples, least_doubt=0.001):
    """`examples` has the labels of each text. Gives their mean and their vectors, as the index has them."""
    digest, encoder = model()
    vectors = np.array(list(map(encoder.remembered, examples)), np.float32)
    mean = vectors.mean(axis=0)
    header = {"format": 2, "model": ENGLISH, "digest": digest, "least_doubt": least_doubt, "weights": WEIGHTS}
    rows = [
        {"id": text, "labels": labels, "checksum": checksum_of(text), "vector": b64encode(row).decode()}
        for (text, labels), row in zip(examples.items(), rounded(vectors - mean), strict=True)
    ]
    stamp = "".join(line for line in (folder / "scorer.tsv").read_text().splitlines(True)[:1] if line[0] == "#")
    lines = (json.dumps(each) + "\n" for each in (header | {"mean": mean.tolist()}, *rows))
    (folder / "neighbours.index").write_text(stamp + "".join(lines))
    with (folder / "taxorule.toml").open("a") as settings:
        settings.write("\nneighbours = 'neighbours.index'\n")
    return mean, rounded(vectors - mean)
