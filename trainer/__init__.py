"""Learns rule sets from labelled documents, and measures them."""

from typing import TYPE_CHECKING, Any

from ..dsl.io.extras import needs

if TYPE_CHECKING:
    from .estimator import RuleClassifier

__all__ = ["RuleClassifier"]


def __getattr__(name: str) -> Any:
    """Only the estimator needs scikit-learn."""
    if name != "RuleClassifier":
        raise AttributeError(name)
    needs("sklearn", "sklearn")
    from .estimator import RuleClassifier

    return RuleClassifier
