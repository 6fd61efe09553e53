"""Changing the values that a node can have."""

import re
from contextlib import suppress

from dsep.app.draft import Draft
from dsep.app.editing.fields import number
from dsep.app.editing.renaming import rename_values
from dsep.app.editing.rows import set_about
from dsep.app.keys import Keys, put, table
from dsep.design.query.grammar import quoted
from dsep.design.query.variables import Value, Variable


def set_values(draft: Draft, name: str, typed: str) -> None:
    """Give a node the values typed, lowest first. Mentions of the old ones follow, if they can."""
    words = [word.strip() for word in re.split("[,;]", typed) if word.strip()] or ["0", "1"]
    values: list[Value] = list(words)
    with suppress(ValueError):
        values = [number(word) for word in words]
    variable = Variable.declared(name, tuple(values))
    values = list(variable.values)
    old = draft.values[name]
    if len(old) == len(values) and {*old} != {*values}:
        renames = dict(zip(old, values, strict=True))
    else:
        ends = (old[0], values[0]), (old[-1], values[-1])
        renames = {before: after for before, after in ends if before not in values}
    rename_values(draft, name, renames)
    is_own = "values" in table(draft.keys, *draft.scope, "nodes", name)
    place = [*(draft.scope if is_own else []), "nodes", name, "values"]
    put(draft.keys, place, None if values == [0, 1] else values)
    draft.values[name] = values
    if len(old) == variable.size == 2 and not variable.has_a_yes:
        for each in draft.views():
            _spell_out(table(draft.keys, *each.scope, "nodes", name))
    for item in table(draft.keys, "evidence"):
        if table(draft.keys, "evidence", item).get("about") == quoted(name):
            set_about(draft, item, quoted(name))


def _spell_out(node: Keys) -> None:
    """Give both chances in each row, where one would not say which value it is of."""

    def both(row: object) -> object:
        return [round(1 - row, 12), row] if isinstance(row, int | float) else row

    if isinstance(chances := node.get("chances"), dict):
        node["chances"] = {statement: both(row) for statement, row in chances.items()}
    elif chances is not None:
        node["chances"] = both(chances)
