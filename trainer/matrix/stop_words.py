"""Words that the trainer does not learn from. Matching knows no stop words."""

from pathlib import Path

from ...dsl.text.analysis import ISO_CODES
from ...dsl.text.words import split_words


def stop_words(language: str) -> set[str]:
    """Folded words. Stopwords ISO's English list is passed over: it holds `interest`, `fire` and `computer`."""
    if language in ("english", "porter"):
        return set(Path(__file__).with_name("english_stop_words.txt").read_text(encoding="utf-8").split())
    import stopwordsiso

    listed = map(split_words, stopwordsiso.stopwords(ISO_CODES.get(language, [])))
    return {words[0] for words in listed if len(words) == 1}
