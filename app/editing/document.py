"""Writing changed keys back into a study's text, which keeps its comments and its layout."""

import re
from collections.abc import Iterator, MutableMapping
from contextlib import suppress
from typing import Any

import tomli
import tomlkit
from tomlkit.container import Container
from tomlkit.exceptions import TOMLKitError
from tomlkit.items import AbstractTable, AoT, InlineTable, KeyType, SingleKey, Table

from dsep.app.keys import ROWS, Keys, Place
from dsep.design.studies.toml import STRAIGHT, read_toml
from dsep.errors import DsepError

SECTIONS = ("nodes", *ROWS)
"""The tables whose entries are each written as a [section]."""

_HEADED = re.compile(r"((?:^[ \t]*#.*\n)+)(^[ \t]*\[.*\][ \t]*(?:#.*)?)$", re.MULTILINE)
_TUCKED = re.compile(r"^(.*) #<(\d+) tucked>$", re.MULTILINE)


def rewritten(text: str, keys: Keys) -> str:
    r"""`text`, changed only as far as it must be to state `keys`.

    >>> print(rewritten("[nodes.M]  # why\ncost = 1  # days\n", {"nodes": {"K": {"cost": 2}}}))
    [nodes.K]  # why
    cost = 2  # days
    <BLANKLINE>
    """
    if read_toml(text) == keys:
        return text
    with suppress(TOMLKitError, tomli.TOMLDecodeError):
        try:
            old = tomli.loads(text)
        except tomli.TOMLDecodeError:  # only dsep reads the quotes that Word makes
            old = tomli.loads(text := text.translate(STRAIGHT))
        tucked, comments = _tuck_comments(text)
        document = tomlkit.parse(tucked)
        if renames := list(_renames(old, keys, [])):
            for place, new in renames:
                _rename(document, place, new)
            document = tomlkit.parse(document.as_string())
            old = tomli.loads(_untuck_comments(document.as_string(), comments))
        _update(document, old, keys, [])
        result = _untuck_comments(document.as_string(), comments)
        if tomli.loads(result) == keys:
            return result
    raise DsepError("This change would disturb the rest of the file. Make it in the study's text.")


def _tuck_comments(text: str) -> tuple[str, list[str]]:
    """Tie the comments above each [section] to its header.

    tomlkit counts them to the section before, so they would be deleted along with that.
    """
    comments: list[str] = []

    def tucked(found: re.Match[str]) -> str:
        comments.append(found[1])
        return f"{found[2]} #<{len(comments) - 1} tucked>"

    return _HEADED.sub(tucked, text), comments


def _untuck_comments(text: str, comments: list[str]) -> str:
    return _TUCKED.sub(lambda found: comments[int(found[2])] + found[1], text)


def _renames(old: Keys, new: Keys, place: Place) -> Iterator[tuple[Place, str]]:
    """The keys that another has taken the very place of, the innermost first."""
    replaced = dict(zip(old, new, strict=True)) if place and len(old) == len(new) else {}
    for key, before in old.items():
        successor = key if key in new else replaced.get(key)
        if successor is None or (successor != key and successor in old):
            continue
        if isinstance(before, dict) and isinstance(new[successor], dict):
            yield from _renames(before, new[successor], [*place, key])
        if successor != key:
            yield [*place, key], successor


def _rename(container: Container, place: Place, new: str) -> None:
    for at, (key, item) in enumerate(container.body):
        if key is None or key.key != place[0]:
            continue
        if len(place) > 1:
            if isinstance(item, AbstractTable):
                _rename(item.value, place[1:], new)
        elif not key.is_dotted():
            container.body[at] = _key(new), item
            if isinstance(item, Table | AoT):
                item.invalidate_display_name()


def _update(holder: MutableMapping[str, Any], old: Keys, new: Keys, place: Place) -> None:
    for key, value in new.items():
        before = old.get(key)
        if isinstance(value, dict) and isinstance(before, dict):
            if value != before:
                _update(holder[key], before, value, [*place, key])
        elif isinstance(value, list) and isinstance(before, list):
            _update_list(holder[key], before, value, [*place, key])
        elif value != before or type(value) is not type(before):
            holder[key] = _item(value, [*place, key], inline=isinstance(holder, InlineTable))
    for key in old.keys() - new.keys():
        del holder[key]


def _update_list(items: Any, old: list[Any], new: list[Any], place: Place) -> None:
    old = list(old)
    for at in reversed(range(len(old))):
        if len(old) > len(new) and old[at] not in new:
            del items[at], old[at]
    while len(old) > len(new):
        del items[len(old) - 1], old[-1]
    for at, value in enumerate(new):
        if at >= len(old):
            items.append(_item(value, place, inline=True))
        elif isinstance(value, dict) and isinstance(old[at], dict):
            _update(items[at], old[at], value, place)
        elif value != old[at]:
            items[at] = _item(value, place, inline=True)


def _item(value: Any, place: Place, *, inline: bool) -> Any:
    """A value as a person would write it."""
    if isinstance(value, str):
        return _string(value)
    if isinstance(value, list):
        array = tomlkit.array()
        array.extend(_item(each, place, inline=True) for each in value)
        return array
    if not isinstance(value, dict):
        return tomlkit.item(value)
    within = place[2:] if place[0] == "theories" and len(place) > 2 else place
    is_section = within[0] in SECTIONS and len(within) <= 2
    is_long = within[-1] == "chances" and len(value) > 3
    if inline or not (is_section or is_long):
        pairs = (
            f"{_key(key).as_string()} = {_item(each, place, inline=True).as_string()}"
            for key, each in value.items()
        )
        return tomlkit.value(f"{{ {', '.join(pairs)} }}")
    items = {key: _item(each, [*place, key], inline=False) for key, each in value.items()}
    needs_no_header = bool(items) and all(isinstance(item, Table) for item in items.values())
    section = tomlkit.table(is_super_table=needs_no_header)
    for key, item in items.items():
        section.add(_key(key), item)
    return section


def _key(text: str) -> SingleKey:
    return SingleKey(text, KeyType.Literal if _needs_single_quotes(text) else None)


def _needs_single_quotes(text: str) -> bool:
    return '"' in text and "'" not in text and text.isprintable()


def _string(text: str) -> Any:
    is_plain = text.replace("\n", "").isprintable()
    if "\n" in text and is_plain and "'''" not in text and not text.endswith("'"):
        return tomlkit.value(f"'''\n{text}'''")
    return tomlkit.string(text, literal=_needs_single_quotes(text))
