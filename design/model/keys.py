"""Checking a table of keys with pydantic, and wording its complaints for people."""

from collections.abc import Mapping
from typing import Annotated, Any, Self, get_args, get_origin

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from dsep.errors import DsepError, at, unknown


def _not_a_flag(value: Any) -> Any:
    if isinstance(value, bool):
        raise ValueError("this should be a number")
    return value


Number = Annotated[float, Field(allow_inf_nan=False), BeforeValidator(_not_a_flag)]
Share = Annotated[Number, Field(ge=0, le=1)]
Cost = Annotated[Number, Field(ge=0, le=1e15)]


def _rising(ends: tuple[float, float]) -> tuple[float, float]:
    if ends[0] > ends[1]:
        raise ValueError(f"a range runs from lowest to highest, as in [{ends[1]:g}, {ends[0]:g}]")
    return ends


Rate = Share | Annotated[tuple[Share, Share], AfterValidator(_rising)]
"""A chance, or a range of them. Answers use its `middle`."""


def middle(rate: float | tuple[float, float]) -> float:
    """A chance, or the middle of a range."""
    return (rate[0] + rate[1]) / 2 if isinstance(rate, tuple) else rate


TOLERANCE = 1e-9
"""How far shares may miss a total of 1."""


def _as_many(given: Any) -> Any:
    """A set has no order of its own, so it is sorted: the same input gives the same result."""
    if isinstance(given, set | frozenset):
        return sorted(given, key=str)
    return (given,) if isinstance(given, str | int) else given


Many = Annotated[tuple[str, ...], BeforeValidator(_as_many)]
"""A list of texts, whose brackets may be left off a single one."""

PLAIN_WORDS = {
    "valid tuple": "list in [brackets]",
    "valid string": 'text in "quotes"',
    "valid mapping": "table, as in { key = value }",
    "valid dictionary": "table, as in { key = value }",
    "valid number, unable to parse string as a number": "number, such as 1.5",
    "Input should": "this should",
    "Value error, ": "",
}


class Keys(BaseModel):
    """A table in which an unknown key is an error."""

    model_config = ConfigDict(
        extra="forbid", frozen=True, coerce_numbers_to_str=True, defer_build=True
    )

    @classmethod
    def checked(cls, keys: Mapping[str, Any]) -> Self:
        """Validate `keys`, or raise an error that names the key at fault."""
        try:
            return cls.model_validate(keys)
        except ValidationError as invalid:
            # Each member of a union complains; the one that got furthest was the one meant.
            faults = [(_path(keys, fault["loc"]), fault) for fault in invalid.errors()]
        path, fault = max(faults, key=lambda pair: (len(pair[0]), "_type" not in pair[1]["type"]))
        if fault["type"] == "extra_forbidden":
            error = cls._unknown_key(path.pop(), fault["loc"][:-1])
        elif fault["type"] == "missing" and isinstance(fault["loc"][-1], str):
            error = DsepError(f'The key "{fault["loc"][-1]}" is missing. Add it.')
        elif fault["type"] == "missing":
            error = DsepError("The list is too short. Write a lowest and a highest: [0, 0.25].")
        elif path[-1:] == ["when"] and isinstance(fault["input"], Mapping):
            error = DsepError(f"Each when takes double brackets: [[{'.'.join(path)}]].")
        elif len(path) > 1 and isinstance(inner := fault["input"], Mapping) and len(inner) == 1:
            dotted = f"{path[-1]}.{next(iter(inner))}"
            error = DsepError(
                f'A table will not do here. A key with a dot needs quotes: "{dotted}".'
            )
        else:
            problem = fault["msg"].split(" or instance of")[0]
            for jargon, words in PLAIN_WORDS.items():
                problem = problem.replace(jargon, words)
            if problem.endswith("equal to 1"):
                problem += ", for it is a chance; write 60% as 0.6"
            error = DsepError(f"{fault['input']!r:.60} will not do: {problem}.")
        if not path:
            raise error
        with at(".".join(path)):
            raise error

    def updated(self, keys: Mapping[str, Any]) -> Self:
        """A checked copy with other keys. `None` removes one."""
        merged = {**dict(self), **keys}
        return self.checked({key: to for key, to in merged.items() if to is not None})

    def stated(self) -> dict[str, Any]:
        """The keys that differ from their defaults, as plain data."""
        return self.model_dump(mode="json", exclude_defaults=True, warnings=False)

    @classmethod
    def _unknown_key(cls, key: str, where: tuple[int | str, ...]) -> DsepError:
        table: type[Keys] = cls
        steps = iter(where)
        for step in steps:
            if isinstance(step, str) and (field := table.model_fields.get(step)):
                table = _table_in(field.annotation) or table
                if get_origin(field.annotation) is Mapping:
                    next(steps, None)  # the name of the node, the item or the like
        if key in cls.model_fields:
            return DsepError(f'"{key}" belongs at the top of the file, above every [section].')
        error = unknown(key, "a key here", table.model_fields)
        if len(where) == 2 and "Did you mean" not in str(error):
            return DsepError(
                f'{error} A name with a dot needs quotes: [{where[0]}."{where[1]}.{key}"].'
            )
        return error


def _table_in(annotation: Any) -> type[Keys] | None:
    if not get_args(annotation):
        return annotation if isinstance(annotation, type) and issubclass(annotation, Keys) else None
    return next(filter(None, map(_table_in, get_args(annotation))), None)


def _path(data: Any, location: tuple[int | str, ...]) -> list[str]:
    """The steps of `location` that are the user's own keys. Lists count from 1."""
    path = []
    for step in location:
        if isinstance(data, Mapping) and step in data:
            path.append(str(step))
            data = data[step]
        elif isinstance(data, list | tuple) and isinstance(step, int) and step < len(data):
            path.append(str(step + 1))
            data = data[step]
    return path
