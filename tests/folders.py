"""Small rule folders and corpora."""

import json
import random

from taxorule.corpus.documents.document import Document
from taxorule.corpus.parallel.workers import Workers
from taxorule.dsl.folder.taxonomy import flat_taxonomy
from taxorule.trainer.indexing.sampling import plain_sample
from taxorule.trainer.methods.registry import options_of

FINANCE = (
    "id\tparent\tname\nfin\t\tFinance\nlaw\t\tLaw\nrates\tfin\tRates\ntax\tfin\tTax\ntax\tlaw\tTax\nvat\ttax\tVAT\n"
)

TOPICS = {
    "wheat": ("farm", ["wheat", "durum flour", "bushels"]),
    "cattle": ("farm", ["cattle", "beef", "slaughter"]),
    "rates": ("money", ["prime rate", "lending", "basis points"]),
    "stocks": ("money", ["shares", "dividends", "companies"]),
}
TAXONOMY = "id\tparent\tname\nfarm\t\tFarming\nmoney\t\tMoney\n" + "".join(
    f"{topic}\t{parent}\t{topic.title()}\n" for topic, (parent, _) in TOPICS.items()
)
FILLER = ["the", "a", "report", "said", "on", "monday", "prime", "official", "rate", "week", "market", "rose", "fell"]
HOSTILE = "🙂 </script><script>document.title = 'ran'</script><img src=x onerror=\"document.title = 'ran'\"> beef"


def write_folder(folder, rules, settings=None, taxonomy=None, scorer=None):
    folder.mkdir(parents=True, exist_ok=True)
    files = {"a.rules": rules, "taxorule.toml": settings, "taxonomy.tsv": taxonomy, "scorer.tsv": scorer}
    for name, text in files.items():
        if text is not None:
            (folder / name).write_bytes(text.encode())
    return folder


def news(count, seed=0):
    """Documents with one or two telling terms of their topic among filler."""
    rng = random.Random(seed)
    for i in range(count):
        topic = rng.choice(list(TOPICS))
        words = rng.sample(TOPICS[topic][1], rng.randint(1, 2)) + rng.sample(FILLER, 6)
        rng.shuffle(words)
        yield {"id": f"{seed}-{i}", "text": " ".join(words), "labels": [topic]}


def many_topics(count, seed=0):
    """Sixty flat topics, each with four words of its own that now and then stray."""
    rng = random.Random(seed)
    for i in range(count):
        topic = rng.randrange(60)
        words = [f"t{topic if rng.random() < 0.7 else rng.randrange(60)}{rng.choice('abcd')}x" for _ in range(3)]
        yield {"id": f"{seed}-{i}", "text": " ".join(words + rng.sample(FILLER, 4)), "labels": [f"t{topic}"]}


def sample_of(texts, jobs=3, **options):
    return plain_sample(
        (Document(0, text, ()) for text in texts), flat_taxonomy([]), options_of(**options), Workers(jobs)
    )


def write_lines(path, rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


def read_lines(text):
    return [json.loads(line) for line in text.splitlines()]


def contents(folder):
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def ids(tags):
    return sorted(tag.category for tag in tags)
