"""What is found, and its kinds. A kind `X` is written as `[REDACTED-X]`."""

from ..base.records import NamedTuple

API_KEY = "API-KEY"
AWS_KEY = "AWS-KEY"
BEARER = "BEARER-TOKEN"
SECRET = "SECRET"
TOKEN = "TOKEN"
PRIVATE_KEY = "PRIVATE-KEY"
WEBHOOK = "WEBHOOK"
HASH = "PASSWORD-HASH"
EMAIL = "EMAIL"
USER = "USER"
PHONE = "PHONE"
CARD = "CARD"
IBAN = "IBAN"

PERSONAL = frozenset({EMAIL, USER, PHONE, CARD, IBAN})

Span = tuple[int, int, str]  # start, end and kind


class Redacted(NamedTuple):
    text: str
    kinds: tuple[str, ...]
