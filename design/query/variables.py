"""A node as queries and data see it: a name, and values in order."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from itertools import pairwise

from dsep.design.limits import MAX_VALUES
from dsep.errors import DsepError, LimitError
from dsep.wording import listing

Value = int | float | str

TRUTHS = {
    **dict.fromkeys(("0", "false", "f", "no", "n", "absent", "off"), 0),
    **dict.fromkeys(("1", "true", "t", "yes", "y", "present", "on"), 1),
}
"""The words that stand for 0 and for 1, in lower case."""


@dataclass(frozen=True)
class Variable:
    """Inside the library a value goes by its *level*: its place in `values`, from 0.

    >>> aid = Variable("Aid", ("low", "mid", "high"))
    >>> aid.level("high"), aid.numbers
    (2, (0, 1, 2))
    """

    name: str
    values: tuple[Value, ...] = (0, 1)
    is_reversed: bool = field(default=False, compare=False, repr=False)
    """Whether the user listed "yes" before "no". Labels and lists of chances follow their order."""

    @classmethod
    def declared(cls, name: str, values: tuple[Value, ...], *, as_listed: bool = False) -> Variable:
        """A variable with a user's values, checked. "yes" comes after "no", unless `as_listed`."""
        if len(values) > MAX_VALUES:
            raise LimitError(f"A node has at most {MAX_VALUES} values. Group them.")
        if len(values) < 2 or len(set(values)) < len(values):
            raise DsepError("List at least two values, each once.")
        numbers = [value for value in values if not isinstance(value, str)]
        if 0 < len(numbers) < len(values):
            raise DsepError("Use names for all of the values, or numbers for all.")
        if any(low > high for low, high in pairwise(numbers)):
            raise DsepError("List the numbers from lowest to highest.")
        whole = (int(v) if isinstance(v, float) and v.is_integer() else v for v in values)
        if not as_listed and _truths(values) == (1, 0):
            return cls(name, values[::-1], is_reversed=True)
        return cls(name, tuple(whole))

    @property
    def listed(self) -> tuple[Value, ...]:
        """The values in the user's order."""
        return self.values[::-1] if self.is_reversed else self.values

    @property
    def is_yes_no(self) -> bool:
        """Whether the values are 0 and 1, or words for them."""
        return _truths(self.values) == (0, 1)

    @property
    def has_a_yes(self) -> bool:
        """Whether it has two values, of which the second is plainly the one to have a chance of."""
        return self.is_yes_no or (self.size == 2 and not self.is_named)

    @property
    def size(self) -> int:
        """The number of values."""
        return len(self.values)

    @property
    def is_named(self) -> bool:
        """Whether the values are names, not numbers."""
        return isinstance(self.values[0], str)

    @property
    def numbers(self) -> tuple[float, ...]:
        """What each value counts as in arithmetic."""
        return tuple(at if isinstance(v, str) else v for at, v in enumerate(self.values))

    def level(self, value: Value) -> int:
        """The place of `value`, or an error that lists the values."""
        if value not in self.values:
            if value in (0, 1) and self.is_yes_no:
                return int(value)
            if spelled(value) in self.values:  # a number, where the names are numerals
                return self.values.index(spelled(value))
            choices = listing(map(spelled, self.values), last="or")
            raise DsepError(f"{spelled(value)} is not a value of {self.name}. Use {choices}.")
        return self.values.index(value)

    def read(self, typed: Value) -> Value:
        """The value that a user means by `typed`, whatever its letter case or quotes.

        >>> Variable("K").read("1"), Variable("K").read("Yes"), Variable("K", ("a", "b")).read("B")
        (1, 1, 'b')
        """
        if typed in self.values:
            return self.values[self.level(typed)]
        word = re.sub(r"(?<=\d)\.0+$", "", str(typed).strip().strip("\"'").casefold())
        if word in TRUTHS and self.is_yes_no:
            return self.values[TRUTHS[word]]
        meant = [value for value in self.values if word == spelled(value).strip('"').casefold()]
        return meant[0] if len(meant) == 1 else self.values[self.level(typed)]


def _truths(values: tuple[Value, ...]) -> tuple[int | None, ...]:
    return tuple(TRUTHS.get(str(value).strip().casefold()) for value in values[:3])


def spelled(value: Value) -> str:
    """`value` as a query spells it."""
    return f'"{value}"' if isinstance(value, str) else f"{value:.15g}"
