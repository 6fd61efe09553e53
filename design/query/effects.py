"""The named queries: `te`, `increasing`, `complements` and the rest.

Beyond two values, `te` compares the cause's highest value with its lowest, and the others look at
each step from one value to the next.
"""

from collections.abc import Callable, Sequence
from itertools import product

from dsep.design.query.expressions import Apply, Expression, Outcome
from dsep.design.query.variables import Variable


def joined(operator: str, parts: Sequence[Expression]) -> Expression:
    """`parts` joined by `&` or `|`."""
    return parts[0] if len(parts) == 1 else Apply(operator, tuple(parts))


def stepwise(comparator: str, cause: Variable, outcome: Variable) -> Expression:
    """Compare the outcome after and before a step up: at some step if strict, else at every one."""
    at = [_outcome(outcome, (cause, level)) for level in range(cause.size)]
    steps = [Apply(comparator, (at[level + 1], at[level])) for level in range(cause.size - 1)]
    return joined("&" if "=" in comparator else "|", steps)


def _outcome(outcome: Variable, *settings: tuple[Variable, int]) -> Outcome:
    return Outcome(outcome.name, tuple(sorted((node.name, level) for node, level in settings)))


def _difference(a: Expression, b: Expression) -> Expression:
    return Apply("+", (a, Apply("-", (b,))))


def _total_effect(cause: Variable, outcome: Variable) -> Expression:
    return _difference(_outcome(outcome, (cause, cause.size - 1)), _outcome(outcome, (cause, 0)))


def _interaction(comparator: str, a: Variable, b: Variable, outcome: Variable) -> Expression:
    def effect(i: int, j: int) -> Expression:
        return _difference(_outcome(outcome, (a, i + 1), (b, j)), _outcome(outcome, (a, i), (b, j)))

    steps = product(range(a.size - 1), range(b.size - 1))
    return joined("|", [Apply(comparator, (effect(i, j + 1), effect(i, j))) for i, j in steps])


EFFECTS: dict[str, tuple[int, Callable[..., Expression]]] = {
    "te": (2, _total_effect),
    "increasing": (2, lambda *nodes: stepwise(">", *nodes)),
    "decreasing": (2, lambda *nodes: stepwise("<", *nodes)),
    "non_increasing": (2, lambda *nodes: stepwise("<=", *nodes)),
    "non_decreasing": (2, lambda *nodes: stepwise(">=", *nodes)),
    "interacts": (3, lambda *nodes: _interaction("!=", *nodes)),
    "complements": (3, lambda *nodes: _interaction(">", *nodes)),
    "substitutes": (3, lambda *nodes: _interaction("<", *nodes)),
}
"""How many nodes each takes, causes first, and what it stands for."""
