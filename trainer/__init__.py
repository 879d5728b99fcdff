"""Learns rule sets from labelled documents, and measures them."""

from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .estimator import RuleClassifier

__all__ = ["RuleClassifier"]


def __getattr__(name: str) -> Any:
    """Only the estimator needs scikit-learn."""
    if name != "RuleClassifier":
        raise AttributeError(name)
    if not find_spec("sklearn"):
        raise ImportError("this needs scikit-learn; in taxorule's repository, run pip install '.[sklearn]'")
    from .estimator import RuleClassifier

    return RuleClassifier
