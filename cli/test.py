"""taxorule test"""

from ..dsl.errors import InputError
from .arguments import AsJson, RuleFiles
from .output import finish


def command(rules: RuleFiles, as_json: AsJson = False) -> None:
    """Run the rule files' `test` lines."""
    from ..dsl.folder.project import Project
    from ..dsl.tools.examples import run_examples

    try:
        count, failures = run_examples(Project(rules))
    except InputError as error:
        count, failures = 0, error.diagnostics
    finish(failures, as_json, f"Tests: {count:,} run, {len(failures) if count else 0:,} failed.", tests=count)
