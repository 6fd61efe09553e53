"""Beliefs that depend on the types of confounded nodes: the `when` key."""

import math
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from dsep.design.arrays import Flags
from dsep.design.limits import MAX_LISTED_DIGITS
from dsep.design.model.beliefs.listed import Listed
from dsep.design.model.beliefs.selectors import matching
from dsep.design.model.beliefs.types import Signature, Types, distinct_rows
from dsep.errors import DsepError, LimitError, at

Earlier = Callable[[str], tuple[Signature, Types]]
"""Finds the types of a node that this one's may depend on, or raises an error that says why not."""


def conditioned(base: Listed, earlier: Earlier) -> tuple[Listed, Flags]:
    """`base`, with each `when` applied in turn wherever it matches; and where one gave `alpha`.

    Types of an earlier node that every `when` treats alike fall into one class.
    """
    signature, whens = base.signature, base.stated.spec.when
    places = [f"nodes.{signature.node.name}.when.{number + 1}" for number in range(len(whens))]
    matches: dict[str, Flags] = {}  # for each earlier node, [its type, when]
    for number, when in enumerate(whens):
        with at(f"{places[number]}.types"):
            if not when.types or not all(when.types.values()):
                raise DsepError('Name a confounded node and its type, as in { M = "01" }.')
            if when.chances is not None and base.stated.spec.chances is None:
                raise DsepError(
                    "A when takes chances only if its node does. Give the node its own."
                )
            for name, selectors in when.types.items():
                other, types = earlier(name)
                table = matches.setdefault(name, np.ones((len(types), len(whens)), dtype=bool))
                table[:, number] = np.any([matching(one, other, types) for one in selectors], 0)

    found = {name: distinct_rows(matches[name].view(np.uint8)) for name in sorted(matches)}
    shape = [len(rows) for rows, _ in found.values()]
    if len(shape) > 20 or math.prod(shape) * len(base.types) > MAX_LISTED_DIGITS // 8:
        with at(f"nodes.{signature.node.name}.when"):
            raise LimitError("These depend on too many nodes at once. Use a latent common cause.")
    alpha = np.tile(base.alpha, (*shape, 1))
    weighed = np.zeros(shape, dtype=bool)
    for number, when in enumerate(whens):
        cell = np.ix_(*(rows[:, number] > 0 for rows, _ in found.values()))
        alpha[cell] = base.after(alpha[cell], number, places[number])
        weighed[cell] |= when.alpha is not None
    classes = {name: of_type for name, (_, of_type) in found.items()}
    return replace(base, alpha=alpha, classes=classes), weighed
