"""What a detector returns, and the kinds. A kind `X` is written as `[REDACTED-X]`."""

from typing import NamedTuple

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


class Span(NamedTuple):
    start: int
    end: int
    kind: str
