"""A node's signs, chances and strengths, and keeping them in step with its parents."""

import math
from collections.abc import Sequence
from copy import deepcopy
from itertools import pairwise, product
from typing import Any, Literal

from dsep.app.draft import Draft
from dsep.app.keys import Keys, listed, put, table
from dsep.app.statements import Setting, conjunction, read_conjunction
from dsep.design import Model
from dsep.design.query.grammar import quoted
from dsep.design.query.variables import Value, Variable, spelled
from dsep.errors import LimitError

MAX_ROWS = 64
FIRST_STRENGTH = 0.5
FIRST_LEAK = 0.1

BELIEF_KEYS = ("chances", "coupling", "strengths", "leak")
TYPE_KEYS = ("keep", "drop", "shares", "ranges", "alpha", "when", "parents")


def set_sign(draft: Draft, cause: str, effect: str, sign: Literal["+", "-", "?"]) -> None:
    """Sign one arrow, and leave the others as they are."""
    stated = draft.node(effect).get("signs", {})
    if not isinstance(stated, dict):
        stated = dict.fromkeys(draft.graph.parents(effect), stated)
    draft.set_node(effect, signs={**stated, cause: sign})


def state_beliefs(
    draft: Draft, name: str, beliefs: Literal["signs", "chances", "strengths"]
) -> None:
    """State a node's beliefs in another way. A table starts from what the old beliefs implied."""
    parents = draft.graph.parents(name)
    keys: Keys = dict.fromkeys(BELIEF_KEYS if beliefs == "signs" else BELIEF_KEYS + TYPE_KEYS)
    if beliefs == "chances":
        keys |= {"chances": _implied_chances(draft, name), "signs": None}
    elif beliefs == "strengths":
        keys |= {"strengths": dict.fromkeys(parents, FIRST_STRENGTH), "leak": FIRST_LEAK}
    elif draft.theory is not None:
        _hand_down(draft, name)
    draft.set_node(name, **keys)


def take_in(draft: Draft) -> None:
    """Copy into the study the beliefs that a file states."""
    draft.take_in()


def gain_parent(draft: Draft, name: str, parent: str) -> None:
    """Make room for a new parent. In a table of chances, it makes no difference at first."""
    stated = draft.node(name)
    if "parents" in stated:
        draft.set_node(name, parents=[*listed(stated, "parents"), parent])
    if "strengths" in stated:
        draft.set_node(name, strengths=table(stated, "strengths") | {parent: FIRST_STRENGTH})
    if rows := plain_rows(draft, name, draft.graph.parents(name)):
        draft.set_node(name, chances={conjunction(setting): chance for setting, chance in rows})


def lose_parent(draft: Draft, name: str, parent: str) -> None:
    """Drop what is said of a former parent. A table keeps the rows in which it was absent."""
    stated, lowest = draft.node(name), draft.values[parent][0]
    for key in ("signs", "strengths"):
        if parent in (entries := table(stated, key)):
            draft.set_node(name, **{key: {p: v for p, v in entries.items() if p != parent} or None})
    if "strengths" not in draft.node(name):
        draft.set_node(name, leak=None)
    if parent in (parents := listed(stated, "parents")):
        draft.set_node(name, parents=[each for each in parents if each != parent] or None)
    if rows := plain_rows(draft, name, [*draft.graph.parents(name), parent]):
        kept = {
            conjunction({p: value for p, value in setting.items() if p != parent}): chance
            for setting, chance in rows
            if setting[parent] == lowest
        }
        draft.set_node(name, chances=kept.get("", kept))
        word = "no" if draft.values[parent] == [0, 1] else lowest
        draft.remarks.append(
            f"{draft.label(name)} keeps the chances that it had when {draft.label(parent)} was "
            f"“{word}”."
        )


def sign_of(draft: Draft, cause: str, effect: str) -> str:
    """An arrow's sign: its own, or its node's, or the study's; or the one that a table implies."""
    node = draft.node(effect)
    signs = node.get("signs")
    stated = (signs.get(cause) if isinstance(signs, dict) else signs) or draft.stated("signs")
    if "strengths" in node:
        return "-" if stated == "-" else "+"
    if "chances" in node:
        is_monotone = node.get("coupling", draft.stated("coupling")) in (None, "monotone")
        return _sign_in_table(draft, cause, effect) if is_monotone else "?"
    return "?" if draft.filed_in() else str(stated or "?")


def _sign_in_table(draft: Draft, cause: str, effect: str) -> str:
    others = [parent for parent in draft.graph.parents(effect) if parent != cause]
    rows = plain_rows(draft, effect, [*others, cause])
    rows = [(s, row[1] if isinstance(row, list) and len(row) == 2 else row) for s, row in rows]
    if draft.variable(effect).is_reversed or not all(isinstance(r, int | float) for _, r in rows):
        return "?"
    series: dict[tuple[Value, ...], list[float]] = {}  # as the cause rises, and the others stay
    for setting, chance in rows:
        series.setdefault(tuple(setting[other] for other in others), []).append(chance)
    rises = {b > a for chances in series.values() for a, b in pairwise(chances) if a != b}
    return "?" if len(rises) != 1 else "+" if rises.pop() else "-"


def plain_rows(draft: Draft, name: str, parents: Sequence[str]) -> list[tuple[Setting, Any]]:
    """A node's chances at each setting of `parents`; or none, unless its table plainly says."""
    chances = draft.node(name).get("chances")
    stated = chances if isinstance(chances, dict) else {"otherwise": chances}
    rows = [
        (read_conjunction(statement, draft.values), chance)
        for statement, chance in stated.items()
        if statement != "otherwise"
    ]
    plain = [(setting, chance) for setting, chance in rows if setting is not None]
    if chances is None or len(plain) < len(rows):
        return []
    full = []
    for setting in _settings(draft, parents):
        matching = (chance for part, chance in plain if part.items() <= setting.items())
        full.append((setting, deepcopy(next(matching, stated.get("otherwise")))))
    return [] if any(chance is None for _, chance in full) else full


def missing_rows(draft: Draft, name: str) -> list[Setting]:
    """The settings of its parents that a node's table plainly says nothing of."""
    chances = table(draft.node(name), "chances")
    stated = [read_conjunction(statement, draft.values) for statement in chances]
    parts = [part.items() for part in stated if part is not None]
    if not parts or len(parts) < len(stated):
        return []
    settings = _settings(draft, draft.graph.parents(name))
    return [each for each in settings if not any(part <= each.items() for part in parts)]


def _settings(draft: Draft, parents: Sequence[str]) -> list[Setting]:
    """Every setting of some nodes; or none, if they are too many for a table."""
    values = [draft.values[parent] for parent in parents]
    if math.prod(map(len, values)) > MAX_ROWS:
        return []
    return [dict(zip(parents, each, strict=True)) for each in product(*values)]


def _hand_down(draft: Draft, name: str) -> None:
    """Move beliefs that all theories share into each rival, so that this one can do without."""
    for key in table(draft.keys, "nodes", name).keys() & BELIEF_KEYS:
        for rival in draft.rivals():
            if name in rival.graph:
                rival.set_node(name, **{key: deepcopy(rival.node(name).get(key))})
        put(draft.keys, ["nodes", name, key], None)


def _implied_chances(draft: Draft, name: str) -> Any:
    if not (settings := _settings(draft, draft.graph.parents(name))):
        raise LimitError(
            f"A table for {name} would have over {MAX_ROWS} rows. Give each cause a strength."
        )
    model, variable = draft.model(), draft.variable(name)
    rows = {conjunction(setting): _row(model, variable, setting) for setting in settings}
    return rows.get("", rows)


def _row(model: Model | None, variable: Variable, setting: Setting) -> Any:
    """The chance of each value at a setting, to two places; even chances if there is no model."""
    name, values = variable.name, variable.values
    world = ", ".join(f"{quoted(parent)}={spelled(value)}" for parent, value in setting.items())
    outcome = f"{quoted(name)}[{world}]" if world else quoted(name)
    chances = [
        model.query(f"{outcome}=={spelled(value)}").value if model else 1 / len(values)
        for value in values
    ]
    rounded = [round(chance, 2) for chance in chances]
    likeliest = rounded.index(max(rounded))
    rounded[likeliest] = round(rounded[likeliest] + 1 - sum(rounded), 2)
    return rounded[1] if variable.has_a_yes else rounded
