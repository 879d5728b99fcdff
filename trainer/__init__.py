"""Learns rule sets from labelled documents, and measures them."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .estimator import RuleClassifier

__all__ = ["RuleClassifier"]


def __getattr__(name: str) -> Any:
    """scikit-learn takes a second to import, which commands should not wait for."""
    if name != "RuleClassifier":
        raise AttributeError(name)
    from .estimator import RuleClassifier

    return RuleClassifier
