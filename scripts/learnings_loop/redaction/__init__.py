"""Find secrets and personal data in text. Pure functions."""

from .redactor import clean, redact, redact_lines
from .spans import Redacted

__all__ = ["Redacted", "clean", "redact", "redact_lines"]
