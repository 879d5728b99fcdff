"""What a document consists of."""

from collections.abc import Mapping
from typing import TypeAlias

TEXT_FIELD = "text"

Content: TypeAlias = str | Mapping[str, str]
"""A document's text, or its fields by name. The main field is `text`."""
