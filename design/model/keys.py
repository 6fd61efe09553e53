"""Checking a table of keys with pydantic, and wording its complaints for people."""

from collections.abc import Mapping
from typing import Annotated, Any, Self, get_args

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from dsep.errors import DsepError, at, unknown


def _not_a_flag(value: Any) -> Any:
    if isinstance(value, bool):
        raise ValueError("this should be a number")
    return value


Number = Annotated[float, Field(allow_inf_nan=False), BeforeValidator(_not_a_flag)]
Share = Annotated[Number, Field(ge=0, le=1)]
TOLERANCE = 1e-9
"""How far shares may miss a total of 1."""

Many = Annotated[
    tuple[str, ...], BeforeValidator(lambda one: (one,) if isinstance(one, str | int) else one)
]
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
            error = DsepError(f"{fault['input']!r:.60} will not do: {problem}.")
        if not path:
            raise error
        with at(".".join(path)):
            raise error

    def stated(self) -> dict[str, Any]:
        """The keys that differ from their defaults, as plain data."""
        return self.model_dump(mode="json", exclude_defaults=True, warnings=False)

    @classmethod
    def _unknown_key(cls, key: str, where: tuple[int | str, ...]) -> DsepError:
        table: type[Keys] = cls
        steps = iter(where)
        for step in steps:
            if isinstance(step, str):
                table = _table_in(table.model_fields[step].annotation) or table
                if step == "nodes":
                    next(steps)  # the node's name
        if key in cls.model_fields:
            return DsepError(f'"{key}" belongs at the top of the file, above every [section].')
        error = unknown(key, "a key here", table.model_fields)
        if len(where) == 2 and "Did you mean" not in str(error):
            return DsepError(f'{error} A name with a dot needs quotes: [nodes."{where[1]}.{key}"].')
        return error


def _table_in(annotation: Any) -> type[Keys] | None:
    if not get_args(annotation):
        return annotation if annotation in Keys.__subclasses__() else None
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
