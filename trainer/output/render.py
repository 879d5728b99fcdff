"""The text of each file of a trained folder."""

import hashlib
from collections import defaultdict
from functools import cache

import tomlkit

from ...dsl.errors import printable
from ...dsl.folder.generated import CUES_FOLDER, LEDGER_FILE, stamp
from ...dsl.folder.settings import FORMAT, SETTINGS_FILE
from ...dsl.folder.taxonomy import TAXONOMY_FILE, Taxonomy, taxonomy_text
from ...dsl.folder.tsv import tsv_text
from ...dsl.folder.weights import SCORER_FILE, weights_text
from ...dsl.language.canonical import canonical, stems_of
from ...dsl.language.printer import category_text, rule_text, term_text
from ...dsl.language.syntax import Rule, terms_of
from ..training import Training
from .placement import file_names

RULES_FOLDER = "rules"


def render(training: Training) -> dict[str, str]:
    """By path within the folder."""
    taxonomy, learned = training.sample.taxonomy, training.learned
    blocks: dict[str, list[str]] = defaultdict(list)
    for category, name in file_names(taxonomy).items():
        lines = [_header(taxonomy, category)]
        for rule in learned.rules[category]:
            text = rule_text(Rule(rule.expression(training.sample.terms), rule.confidence))
            lines.append(f"    {text}  # precision {rule.tp / max(rule.tp + rule.fp, 1):.2f}, support {rule.tp}")
        if len(lines) == 1:
            lines.append("    # No rule was learned.")
        blocks[f"{RULES_FOLDER}/{name}.rules"].append("\n".join(lines) + "\n")
    files = {path: "\n".join(each) for path, each in blocks.items()}
    files |= {SETTINGS_FILE: _settings(training), TAXONOMY_FILE: taxonomy_text(taxonomy)}
    generated = {SCORER_FILE: weights_text(learned.weights, taxonomy)} if learned.weights else {}
    generated |= _cue_files(training)
    run = digest("".join([*files.values(), *generated.values()]))
    files |= {path: stamp(run) + text for path, text in generated.items()}
    return files | {LEDGER_FILE: stamp(run) + _ledger(training, files)}


def _cue_files(training: Training) -> dict[str, str]:
    taxonomy, terms, cues = training.sample.taxonomy, training.sample.terms, training.learned.cues
    written = cache(lambda term: term_text(terms[term]))
    blocks: dict[str, list[str]] = defaultdict(list)
    for category, name in file_names(taxonomy).items():
        if cues and len(cues[category].terms):
            pairs = zip(cues[category].weights.tolist(), cues[category].terms.tolist(), strict=True)
            lines = "".join(f"    {weight:+.2f} {written(term)}\n" for weight, term in pairs)
            blocks[f"{CUES_FOLDER}/{name}.rules"].append(f"\n{_header(taxonomy, category)}\n{lines}")
    return {path: "".join(each) for path, each in blocks.items()}


def digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def _header(taxonomy: Taxonomy, category: int) -> str:
    path = " > ".join(taxonomy.names[each] for each in taxonomy.path(category))
    comment = "" if path == taxonomy.ids[category] else f"  # {printable(path)}"
    return f"category {category_text(taxonomy.ids[category])}{comment}"


def _settings(training: Training) -> str:
    options = training.options.stated()
    options.pop("decision", None)
    settings = {"format": FORMAT, "language": options.pop("language"), "stemming": options.pop("stemming")}
    settings["decision"] = training.learned.decision
    if training.learned.weights:
        settings["scorer"] = SCORER_FILE
    return tomlkit.dumps(settings | {"training": options})


def _ledger(training: Training, files: dict[str, str]) -> str:
    ids, terms = training.sample.taxonomy.ids, training.sample.terms
    rules = [(ids[c], r.expression(terms), r) for c, each in enumerate(training.learned.rules) for r in each]
    stems = stems_of((term for _, each, _ in rules for term in terms_of(each)), training.options.analysis)
    return tsv_text(
        [
            *(("file", path, digest(text)) for path, text in sorted(files.items())),
            *(("rule", category, canonical(each, stems), f"{rule.confidence:g}") for category, each, rule in rules),
        ]
    )
