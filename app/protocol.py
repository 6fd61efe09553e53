"""The requests that the page can make. The server and the static site answer them alike.

A request names a function of `REQUESTS`, and gives its arguments. Their annotations check what
arrives, and `page/protocol.d.ts` is generated from them, so the scripts are checked against the
same types. A reply holds the function's `result`, or else a `problem`.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Any

from pydantic import ConfigDict, TypeAdapter, ValidationError, validate_call
from pydantic_core import to_json

from dsep.app import exports, opening, ranked, reasons, results
from dsep.app.desk import Desk
from dsep.app.draft import Draft
from dsep.app.editing import EDITS
from dsep.app.editing.document import rewritten
from dsep.app.outline import Outline, outline
from dsep.app.problems import Problem, located
from dsep.design.studies.toml import read_toml
from dsep.errors import DsepError, look_up


@dataclass(frozen=True)
class Call:
    """A request or an edit: the name of its function, and the arguments after the first."""

    name: str
    arguments: dict[str, Any]


@dataclass(frozen=True)
class Edited:
    """A study's text, its outline, and `remarks` on what else the edits had to change."""

    text: str
    outline: Outline
    remarks: list[str]


def edit(desk: Desk, text: str, edits: list[Call], theory: str | None = None) -> Edited:
    """Make all of the edits or none. With no edits, the text comes back as it is."""
    remarks = []
    for call in edits:
        draft = Draft.of(desk, read_toml(text), theory)
        _checked(look_up(call.name, "an edit", EDITS))(draft, **call.arguments)
        text, theory = rewritten(text, draft.keys), draft.theory
        remarks += draft.remarks
    return Edited(text, outline(desk, text, theory), remarks)


_FUNCTIONS: tuple[Callable[..., object], ...] = (
    edit,
    ranked.rank,
    reasons.explain,
    ranked.implied,
    results.plan,
    results.trace,
    results.fit,
    results.check,
    opening.examples,
    opening.open_text,
    opening.open_file,
    exports.export,
)
REQUESTS = {function.__name__: function for function in _FUNCTIONS}

_CALL = TypeAdapter(Call)


def respond(desk: Desk, request: str | bytes) -> str:
    """The reply to a request, both as JSON."""
    text = ""
    reply: dict[str, object]
    try:
        call = _CALL.validate_json(request)
        text = str(call.arguments.get("text", ""))
        function = _checked(look_up(call.name, "a request", REQUESTS))
        reply = {"result": function(desk, **call.arguments)}
    except DsepError as error:
        reply = {"problem": located(error, text)}
    except ValidationError as error:
        fault = error.errors()[0]
        message = f"The request cannot be read: {fault['msg']} at {fault['loc']}. Reload the page."
        reply = {"problem": Problem(message, [])}
    except ModuleNotFoundError as error:
        message = (
            f"This needs {error.name}, which is missing here. Download the study, and open it in "
            "the installed app: dsep app study.toml"
        )
        reply = {"problem": Problem(message, [])}
    return to_json(reply, inf_nan_mode="strings").decode()


@cache
def _checked(function: Callable[..., Any]) -> Callable[..., Any]:
    """`function`, with each argument but the first checked against its annotation."""
    return validate_call(config=ConfigDict(arbitrary_types_allowed=True))(function)
