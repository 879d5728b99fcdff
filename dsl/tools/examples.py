"""Runs a folder's `test` lines."""

from ..bundle.remembered import compile_project
from ..errors import Diagnostic
from ..folder.project import Project
from ..tagging.tagger import Tagger


def run_examples(project: Project) -> tuple[int, list[Diagnostic]]:
    """How many tests ran, and the failures. Running none is a failure."""
    rule_set, base = project.rule_set(whole=()), project.base
    tests = [(block, example) for block in rule_set.blocks for example in block.examples]
    if not tests:
        fix = 'under a category, write test "a text that must get it" or test not "one that must not"'
        return 0, [Diagnostic("no-tests", "there is no test to run", str(base), fix=fix)]
    results = Tagger(compile_project(project, rule_set)).tag_batch([example.fields for _, example in tests])
    failures = []
    for (block, example), tags in zip(tests, results, strict=True):
        if any(tag.category == block.category for tag in tags) != example.wanted:
            text = " ".join(example.fields.values())
            message = f'"{text}" must {"" if example.wanted else "not "}get {block.category}'
            got = f"it gets {', '.join(tag.category for tag in tags) or 'no tag'}; `taxorule explain` says why"
            failures.append(Diagnostic("test-failed", message, str(base / block.file), example.line, fix=got))
    return len(tests), failures
