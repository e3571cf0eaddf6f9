"""`typing.NamedTuple` without `typing`, which would add a seventh to an append's work."""

from collections import namedtuple

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import NamedTuple as NamedTuple
else:

    class _Record(type):
        """Turns a class that derives from NamedTuple into a namedtuple with its methods."""

        def __new__(cls, name, bases, body):
            if not bases:  # NamedTuple itself
                return super().__new__(cls, name, bases, body)
            fields = list(type(name, (), body).__annotations__)
            defaults = [body.pop(field) for field in fields if field in body]
            record = namedtuple(name, fields, defaults=defaults, module=body["__module__"])
            for key, value in body.items():
                setattr(record, key, value)
            return record

    class NamedTuple(metaclass=_Record):
        pass
