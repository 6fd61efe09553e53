"""A plan's tree, and its outline, in which branches that call for the same actions are one."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from dsep.design.query.variables import Value

Path = tuple[tuple[str, Value], ...]
"""The clues looked for so far, each with what it turned up."""


class Branch(NamedTuple):
    """A finding, its chance once the search is made, and the step that follows it."""

    found: Value
    chance: float
    step: Step


class Step(NamedTuple):
    """Look for `clue` and take the branch of what turns up; or, with no clue, stop.

    `answer` and `variance` are as they stand on arriving. The expected figures are those of
    following the plan from here. Findings that cannot occur have no branch.
    """

    answer: float
    variance: float
    expected_variance: float
    expected_loss: float
    expected_cost: float = 0.0
    clue: str | None = None
    branches: tuple[Branch, ...] = ()

    def looking(self, clue: str, cost: float, branches: Sequence[Branch]) -> Step:
        """The step that, from the same beliefs, looks for `clue` and goes on by `branches`."""
        variance = loss = 0.0
        for _, chance, step in branches:
            variance += chance * step.expected_variance
            loss += chance * step.expected_loss
            cost += chance * step.expected_cost
        return Step(self.answer, self.variance, variance, loss, cost, clue, tuple(branches))

    def walk(self, path: Path = (), chance: float = 1.0) -> Iterator[tuple[Path, float, Step]]:
        """This step and all after it, each with the findings that lead there and their chance."""
        yield path, chance, self
        for found, share, step in self.branches:
            yield from step.walk((*path, (str(self.clue), found)), chance * share)


@dataclass(frozen=True)
class Outline:
    """After any finding in `found`, look for `clue` or else stop; `then` says what follows.

    `chance` is that of getting here at all, and `answers` the lowest and highest answer on arrival.
    """

    found: tuple[Value, ...]
    chance: float
    answers: tuple[float, float]
    clue: str | None
    then: tuple[Outline, ...]

    @property
    def is_fixed(self) -> bool:
        """Whether no finding makes a difference to what is done next."""
        return len(self.then) < 2 and all(each.is_fixed for each in self.then)


Reached = list[tuple[float, Step]]
"""Steps, each with the chance of getting there."""


def outline(tree: Step) -> Outline:
    """Merge the branches of `tree` that call for the same actions."""
    return _merged((), [(1.0, tree)])


def _merged(found: tuple[Value, ...], steps: Reached) -> Outline:
    groups: list[tuple[list[Value], Reached]] = []
    for finding, following in _by_finding(steps).items():
        for findings, others in groups:
            if _agree(others + following):
                findings.append(finding)
                others.extend(following)
                break
        else:
            groups.append(([finding], following))
    answers = [step.answer for _, step in steps]
    then = tuple(_merged(tuple(findings), following) for findings, following in groups)
    chance = sum(chance for chance, _ in steps)
    return Outline(found, chance, (min(answers), max(answers)), steps[0][1].clue, then)


def _by_finding(steps: Reached) -> dict[Value, Reached]:
    following: dict[Value, Reached] = {}
    for chance, step in steps:
        for found, share, after in step.branches:
            following.setdefault(found, []).append((chance * share, after))
    return following


def _agree(steps: Reached) -> bool:
    """Whether one list of instructions serves all these steps, on every finding that can occur."""
    if len({step.clue for _, step in steps}) > 1:
        return False
    return len(steps) == 1 or all(map(_agree, _by_finding(steps).values()))
