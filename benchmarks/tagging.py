"""Documents a second on one core: taxorule beside the textbook tagger and Hyperscan."""

import re
import shutil
import tempfile
from pathlib import Path

from taxorule.dsl import Tagger
from taxorule.service import Client
from taxorule.v1.tagger_pb2 import TagBatchRequest
from tests.service.harness import Server

from .material import DATA, texts_of, train
from .measure import check, print_header, print_row, race, use_one_core
from .peers import Hyperscan, Textbook


def categories(tagger: Tagger, texts: list[str]) -> list[set[str]]:
    return [{tagger.categories[column] for column in row} for row in tagger.score_matrix(texts).tolil().rows]


def agrees(ours: list[set[str]], theirs: list[set[str]], texts: list[str]) -> bool:
    """Python's regular expressions do not count marks as parts of words, so texts with any are left out."""
    return all(a == b or re.search("[\u0300-\u036f´¨˙¯]", text) for a, b, text in zip(ours, theirs, texts, strict=True))


def compare(name: str, rules: Path, texts: list[str], language: str, scratch: Path) -> None:
    tagger, textbook = Tagger.load(rules), Textbook(rules, language)
    expected = categories(tagger, texts)
    check(any(expected) and agrees(expected, list(map(textbook.tag, texts)), texts), "the textbook tagger")
    entrants = {
        "textbook": lambda: list(map(textbook.tag, texts)),
        "`score_matrix`": lambda: tagger.score_matrix(texts),
        "`score_matrix`, cold word table": lambda: Tagger(tagger.model).score_matrix(texts),
        "`tag_batch`": lambda: tagger.tag_batch(texts),
    }
    if language == "english":
        (scratch / "taxorule.toml").write_text("stemming = false")
        scanner, plain = Hyperscan(rules), [text for text in texts if text.isascii()]
        unstemmed = Tagger.load(shutil.copy(rules, scratch / "unstemmed.rules"))
        check(categories(unstemmed, plain) == list(map(scanner.tag, plain)), "Hyperscan")
        entrants["Hyperscan"] = lambda: list(map(scanner.tag, texts))
    with Server(rules) as server, Client(server.address) as client:
        check([{tag.category for tag in each.tags} for each in client.tag_batch(texts)] == expected, "TagBatch")
        call = server.stub().TagBatch
        requests = batch_requests(texts)
        entrants["`TagBatch`, with its client on the same core"] = lambda: list(map(call, requests))
        times = race(entrants)
    for entrant, time in times.items():
        print_row([name, entrant, f"{len(texts) / time:,.0f}", f"{times['textbook'] / time:.1f}"])


def batch_requests(texts: list[str], size: int = 256) -> list[TagBatchRequest]:
    documents = [{"id": str(i), "text": text} for i, text in enumerate(texts)]
    return [TagBatchRequest(documents=documents[i : i + size]) for i in range(0, len(texts), size)]


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        chinese = train("csl-zh", scratch / "zh", "--method", "boollear")
        (chinese / "taxonomy.tsv").unlink()  # the peers know no ancestors
        use_one_core()
        print_header("rules", "tagger", "documents/s", "× textbook")
        compare("Reuters", DATA / "speed/reuters.rules", texts_of("reuters21578"), "english", scratch)
        compare("MEDLINE", DATA / "speed/medline.rules", texts_of("medline-mesh"), "english", scratch)
        compare("Chinese", chinese, texts_of("csl-zh"), "chinese", scratch)


if __name__ == "__main__":
    main()
