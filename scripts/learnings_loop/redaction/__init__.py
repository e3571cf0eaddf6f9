"""Find secrets and personal data in text. Pure functions."""

from .redactor import Redacted, clean, redact, redact_lines

__all__ = ["Redacted", "clean", "redact", "redact_lines"]
