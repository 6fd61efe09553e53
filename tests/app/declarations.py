"""The TypeScript declarations of the protocol. Renew them with: python -m tests.app.declarations"""

import dataclasses
import inspect
import json
import types
import typing

from dsep.app.editing import EDITS
from dsep.app.page_files import PAGE
from dsep.app.problems import Problem
from dsep.app.protocol import REQUESTS, Call
from dsep.app.store import Stored

FILE = PAGE / "protocol.d.ts"
PLAIN = {str: "string", int: "number", float: "number", bool: "boolean", types.NoneType: "null"}


def declarations():
    interfaces = {}

    def spelled(kind):
        origin, inner = typing.get_origin(kind), typing.get_args(kind)
        if origin in (typing.Union, types.UnionType):
            return " | ".join(dict.fromkeys(map(spelled, inner)))
        if origin is typing.Literal:
            return " | ".join(map(json.dumps, inner))
        if origin is list:
            return f"Array<{spelled(inner[0])}>"
        if origin is dict:
            return f"Record<string, {spelled(inner[1])}>"
        if kind is Call:
            return "Edit"
        if dataclasses.is_dataclass(kind):
            hints = typing.get_type_hints(kind)
            fields = [f"  {name}: {spelled(hint)};\n" for name, hint in hints.items()]
            interfaces[kind.__name__] = "".join(fields)
            return kind.__name__
        return "unknown" if kind is typing.Any else PLAIN[kind]

    def arguments(function):
        hints = typing.get_type_hints(function)
        _, *parameters = inspect.signature(function).parameters.values()
        listed = [
            f"{each.name}{'?' * (each.default is not each.empty)}: {spelled(hints[each.name])}"
            for each in parameters
        ]
        return f"{{ {'; '.join(listed)} }}" if listed else "Record<string, never>"

    def result(function):
        return spelled(typing.get_type_hints(function)["return"])

    spelled(Problem), spelled(Stored)
    edits = "".join(f"  {name}: {arguments(edit)};\n" for name, edit in EDITS.items())
    requests = "".join(
        f"  {name}: {{ arguments: {arguments(request)}; result: {result(request)} }};\n"
        for name, request in REQUESTS.items()
    )
    bodies = {"Requests": requests, "Edits": edits, **dict(sorted(interfaces.items()))}
    return (
        "// Generated from app/protocol.py by: python -m tests.app.declarations\n\n"
        "export type Edit = { [N in keyof Edits]: { name: N; arguments: Edits[N] } }"
        "[keyof Edits];\n"
    ) + "".join(f"\nexport interface {name} {{\n{body}}}\n" for name, body in bodies.items())


if __name__ == "__main__":
    FILE.write_text(declarations(), encoding="utf-8")
