"""Renaming a node or its values, everywhere that the study mentions them."""

from collections.abc import Callable, Mapping
from typing import Any

from dsep.app.draft import Draft
from dsep.app.editing.arrows import arrow_text, doubts
from dsep.app.editing.nodes import free_name, rebuilt
from dsep.app.editing.question import record
from dsep.app.keys import Keys, put, table
from dsep.app.statements import with_node_renamed, with_values_renamed
from dsep.design.query.grammar import quoted
from dsep.design.query.variables import Value

Rewrite = Callable[[str], str]


def rename_node(draft: Draft, name: str, to: str) -> None:
    """Rename a node, in every theory that has it."""
    draft.graph.known(name)
    holders = [each for each in draft.views() if name in each.graph]
    for each in holders:
        to = free_name(each, to, but=name)
    for each in holders:
        _rename_in_graph(each, name, to)
    rename_everywhere(draft.keys, name, to)


def rename_everywhere(keys: Keys, old: str, new: str) -> None:
    """Rename a node or an item in every key but the graph."""

    def name(text: str) -> str:
        return new if text == old else text

    rewrite_statements(keys, lambda text: with_node_renamed(text, old, new))
    for item in _entries(keys, "evidence"):
        if item.get("about") == old:  # which may name a node without its backticks
            item["about"] = quoted(new)
    for scope in _scopes(keys):
        _rewrite(scope, name, texts=("clues", "order"), heads=("nodes", "findings", "evidence"))
        for node in _entries(scope, "nodes"):
            _rewrite(node, name, texts=("parents",), heads=("signs", "strengths"))
            for when in _whens(node):
                _rewrite(when, name, heads=("types",))


def rename_values(draft: Draft, name: str, renames: Mapping[Value, Value]) -> None:
    """Rename values of a node, or theories, in statements, findings and items' chances."""
    rewrite_statements(draft.keys, lambda text: with_values_renamed(text, name, renames))
    words = {str(old): str(new) for old, new in renames.items()}
    for item in _entries(draft.keys, "evidence"):
        if str(item.get("about")).strip("`") == name:
            _rewrite(item, lambda word: words.get(word, word), heads=("chances",))
    findings = table(draft.keys, "findings")
    found = table(findings, name).get("found", findings.get(name))
    if isinstance(found, Value) and found in renames:
        record(draft, name, renames[found])


def rewrite_statements(keys: Keys, rewrite: Rewrite) -> None:
    """Change every statement and selector of a study."""
    for scope in _scopes(keys):
        _rewrite(scope, rewrite, texts=("query", "given", "censored"))
        for item in _entries(scope, "evidence"):
            _rewrite(item, rewrite, texts=("about",))
        for node in _entries(scope, "nodes"):
            selected = ("chances", "shares", "alpha", "ranges")
            _rewrite(node, rewrite, texts=("keep", "drop", "sought_when"), heads=selected)
            for when in _whens(node):
                _rewrite(when, rewrite, texts=("types",), heads=selected)


def rename_key(holder: Keys, old: str, new: str) -> None:
    """Rename a key of a table, and keep its place among the others."""
    entries = [(new if key == old else key, value) for key, value in holder.items()]
    holder.clear()
    holder.update(entries)


def _rename_in_graph(draft: Draft, old: str, new: str) -> None:
    graph = draft.graph
    names = {node: new if node == old else node for node in graph.nodes}
    for edge, (*outer, text) in doubts(draft).items():
        if old in edge:
            arrow = arrow_text(*(names.get(end, end) for end in edge))
            rename_key(table(draft.keys, *outer), text, arrow)
    if not draft.has_own_graph():
        return  # the graph is the one at the top, which is renamed in its turn
    draft.redraw(rebuilt(graph, names), {old: new})
    # Names break ties in causal order, which decides which end of a confound comes first.
    before = {(names[a], names[b]) for a, b in graph.directed_confounds()}
    if before != set(draft.graph.directed_confounds()) and not draft.stated("order"):
        confounded = {node for pair in graph.confounds for node in pair}
        put(draft.keys, [*draft.scope, "order"], [n for n in graph.nodes if n in confounded])


def _rewrite(
    holder: Keys, rewrite: Rewrite, *, texts: tuple[str, ...] = (), heads: tuple[str, ...] = ()
) -> None:
    """Change all the text under the keys `texts`, and the keys of the tables under `heads`."""

    def changed(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: changed(each) for key, each in value.items()}
        if isinstance(value, list):
            return [changed(each) for each in value]
        return rewrite(value) if isinstance(value, str) else value

    for key in holder.keys() & texts:
        holder[key] = changed(holder[key])
    for key in heads:
        if entries := table(holder, key):
            holder[key] = {rewrite(head): value for head, value in entries.items()}


def _scopes(keys: Keys) -> list[Keys]:
    return [keys, *_entries(keys, "theories")]


def _entries(keys: Keys, key: str) -> list[Keys]:
    return [entry for entry in table(keys, key).values() if isinstance(entry, dict)]


def _whens(node: Keys) -> list[Keys]:
    whens = node.get("when")
    return [when for when in whens if isinstance(when, dict)] if isinstance(whens, list) else []
