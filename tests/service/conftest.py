import pytest

from tests.folders import write_folder
from tests.voting import add_vote


@pytest.fixture(params=["grpc", "http"])
def transport(request):
    return request.param


def plain_version(folder, number):
    return write_folder(folder, f"category v{number}\noil\n")


def voting_version(folder, number, least_doubt=0.001):
    scorer = f"kind\tgated\ncategory\tthreshold\tlower\tupper\tbias\trules\nv{number}\t0.5\t0.1\t0.95\t-2\n"
    taxonomy = f"id\tparent\tname\nv{number}\t\tOil\n"
    write_folder(folder, f"category v{number}\noil @0.9\n", "scorer = 'scorer.tsv'", taxonomy, scorer)
    add_vote(folder, {"crude prices": [f"v{number}"], "a salad": []}, least_doubt)
    return folder


@pytest.fixture(params=[plain_version, voting_version], ids=["rules", "vote"])
def any_version(request):
    """Writes a folder in which "oil" gets v0, v1, and so on: by a rule alone, or after a vote by meaning."""
    return request.param
