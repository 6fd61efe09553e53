"""A nodal type in words."""

import numpy as np

from dsep.design.arrays import Flags, Integers
from dsep.design.model.beliefs.types import Signature
from dsep.design.query.grammar import quoted
from dsep.design.query.variables import Variable, spelled
from dsep.wording import listing

MAX_CLAUSES = 8


def in_words(signature: Signature, responses: Integers) -> str:
    """What a node of this type does.

    >>> signature = Signature(Variable("Y"), (Variable("A"), Variable("B")))
    >>> in_words(signature, np.array([0, 1, 0, 0]))
    '1 if A is 1 and B is 0; otherwise 0'
    """
    values = signature.node.values
    lowest, *others = np.unique(responses).tolist()
    if not others:
        return f"always {values[lowest]}" if signature.parents else f"is {values[lowest]}"
    cube = responses.reshape(signature.shape, order="F")  # one axis a parent
    rules = [f"{values[level]} if {_clauses(signature, cube == level)}" for level in others[::-1]]
    text = "; ".join([*rules, f"otherwise {values[lowest]}"])
    if signature.shape == (2,):
        text += f" (a {'positive' if responses[1] > responses[0] else 'negative'} effect)"
    return text


def setting_in_words(signature: Signature, setting: int) -> str:
    """A setting of the parents, as a statement.

    >>> setting_in_words(Signature(Variable("Y"), (Variable("A"), Variable("B", ("u", "v")))), 1)
    'A==1 & B=="u"'
    """
    levels = np.unravel_index(setting, signature.shape, order="F")
    pairs = zip(signature.parents, levels, strict=True)
    return " & ".join(
        f"{quoted(parent.name)}=={spelled(parent.values[at])}" for parent, at in pairs
    )


def _clauses(signature: Signature, holds: Flags) -> str:
    """Cover the settings where `holds` with boxes, each grown as far as it will go."""
    uncovered, clauses = holds.copy(), list[str]()
    while uncovered.any():
        if len(clauses) == MAX_CLAUSES:
            return ", or ".join([*clauses, "at other settings (see the label)"])
        corner = np.unravel_index(uncovered.argmax(), holds.shape)
        box = [slice(level, level + 1) for level in map(int, corner)]
        for axis in range(holds.ndim):
            line = np.moveaxis(holds[(*box[:axis], slice(None), *box[axis + 1 :])], axis, 0)
            gaps = [-1, *np.flatnonzero(~line.reshape(len(line), -1).all(axis=1)), len(line)]
            start = max(gap for gap in gaps if gap < corner[axis]) + 1
            box[axis] = slice(start, min(gap for gap in gaps if gap > corner[axis]))
        uncovered[tuple(box)] = False
        clauses.append(" and ".join(filter(None, map(_condition, signature.parents, box))))
    return ", or ".join(clauses)


def _condition(parent: Variable, levels: slice) -> str:
    values = parent.values[levels]
    return f"{parent.name} is {listing(values, last='or')}" if len(values) < parent.size else ""
