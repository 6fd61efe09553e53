"""What is typed into a field, as a value of the study file."""

import re
from copy import deepcopy
from datetime import date
from decimal import Decimal
from typing import Annotated, Any, Literal

from pydantic import Field

from dsep.app.draft import Draft
from dsep.app.keys import Place, put

Reading = Literal["text", "number", "numbers", "rate", "words", "date"]

# "1,000" is no number here: it is a thousand to some, and one to others.
_NUMBER = r"-?(?:\d{1,15}(?:\.\d*)?|\.\d+|0,\d+|\d{1,15},\d\d?)(?:e-?\d\d?)?(?: ?%)?"


def enter(
    draft: Draft, place: Annotated[Place, Field(min_length=1)], typed: str, reading: Reading
) -> None:
    """Set the key at `place`. An empty field removes it, unless the key must then be filled in."""
    is_row = place[-2:-1] in (["chances"], ["strengths"], ["maybe"], ["query"])
    is_needed = is_row or place[-1] in ("sensitivity", "false_positive")  # a blank is no rate
    match place:
        case ["theories", theory, "nodes", node, key, _]:
            # A theory's own table takes the place of the whole of the one that it shared.
            rival = Draft(draft.keys, draft.desk, theory)
            rival.set_node(node, **{key: deepcopy(rival.node(node).get(key))})
    put(draft.keys, place, read(typed, reading) if typed.strip() or is_needed else None)


def read(typed: str, reading: Reading) -> Any:
    """The value that was meant. What cannot be read stays as typed, and is shown as wrong.

    >>> read("0,5", "number"), read("50-80%", "rate"), read("0.2, 0.8", "numbers")
    (0.5, [0.5, 0.8], [0.2, 0.8])
    >>> read("half", "number")
    'half'
    """
    if reading == "text":
        return typed
    text = typed.strip()
    if reading == "words":
        return [word.strip() for word in text.split(",") if word.strip()]
    try:
        if reading == "date":
            return date.fromisoformat(text)
        if reading == "number" or re.fullmatch(_NUMBER, text):
            return number(text)
        between = r"\s*(?:to|–|(?<!e)-|;|, )\s*" if reading == "rate" else r"[;,]\s+|;|\s+(?![\s%])"
        unit = "%" * text.endswith("%")  # which holds for every figure, as in 60-80%
        parts = re.split(between, text.strip("[]"))
        return [number(part if "%" in part else part + unit) for part in parts]
    except ValueError:
        return typed


def number(text: str) -> int | float:
    """A number as people type it, or a ValueError."""
    if not re.fullmatch(_NUMBER, text):
        raise ValueError(text)
    if re.fullmatch(r"-?\d+", text):
        return int(text)
    return float(Decimal(text.rstrip(" %").replace(",", ".")) / (100 if "%" in text else 1))
