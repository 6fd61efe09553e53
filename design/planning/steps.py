"""A plan's tree, and its outline, in which branches that call for the same actions are one."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import repeat
from typing import NamedTuple

from dsep.design.arrays import Flags
from dsep.design.query.variables import Value
from dsep.design.value.losses import Preposterior, Scale

Path = tuple[tuple[str, Value], ...]
"""The clues looked for so far, each with what it turned up."""


class Branch(NamedTuple):
    """A finding, its chance once the search is made, and the step that follows it."""

    found: Value
    chance: float
    step: Step


class Step(NamedTuple):
    """Look for `clue` and take the branch of what turns up; or, with no clue, stop.

    `answer`, `variance`, `loss` and a which-question's `likeliest` are as they stand on arriving.
    The expected figures are those of following the plan from here, and so is `confident`, the
    chance of reaching the confidence asked for. Findings that cannot occur have no branch. Where a
    plan is too large to list, a step has a clue but no branches: look for it, then plan again.
    """

    answer: float
    variance: float
    expected_variance: float
    expected_loss: float
    expected_cost: float = 0.0
    clue: str | None = None
    branches: tuple[Branch, ...] = ()
    loss: float = 0.0
    confident: float = 0.0
    likeliest: str | None = None

    @property
    def is_complete(self) -> bool:
        """Whether every branch from here is listed to its end."""
        if not self.branches:
            return self.clue is None
        return all(step.is_complete for *_, step in self.branches)

    def looking(self, clue: str, cost: float, branches: Sequence[Branch]) -> Step:
        """The step that, from the same beliefs, looks for `clue` and goes on by `branches`."""
        variance = loss = confident = 0.0
        for _, chance, step in branches:
            variance += chance * step.expected_variance
            loss += chance * step.expected_loss
            cost += chance * step.expected_cost
            confident += chance * step.confident
        figures = self.answer, self.variance, variance, loss, cost
        return Step(*figures, clue, tuple(branches), self.loss, confident, self.likeliest)

    def walk(self, path: Path = (), chance: float = 1.0) -> Iterator[tuple[Path, float, Step]]:
        """This step and all after it, each with the findings that lead there and their chance."""
        yield path, chance, self
        for found, share, step in self.branches:
            yield from step.walk((*path, (str(self.clue), found)), chance * share)


def stops(outlook: Preposterior, is_confident: Flags, scale: Scale) -> list[Step]:
    """The step that stops after each of some possible findings."""
    variances, losses = ((x / outlook.chance).tolist() for x in (outlook.variance, outlook.risk))
    names: Iterator[str | None] = repeat(None)
    if scale.names and outlook.likeliest is not None:
        names = map(scale.names.__getitem__, outlook.likeliest.tolist())
    each = outlook.answer.tolist(), variances, losses, is_confident.astype(float).tolist(), names
    return [
        Step(answer, variance, variance, loss, 0.0, None, (), loss, confident, name)
        for answer, variance, loss, confident, name in zip(*each, strict=False)
    ]


@dataclass(frozen=True)
class Outline:
    """After any finding in `found`, look for `clue` or else stop; `then` says what follows.

    `chance` is that of getting here at all. On arrival, `answers` are the lowest and highest
    answer, and `likeliest` the values of a which-question that can be the likeliest.
    """

    found: tuple[Value, ...]
    chance: float
    answers: tuple[float, float]
    clue: str | None
    then: tuple[Outline, ...]
    likeliest: tuple[str, ...] = ()
    gain_left_out: float = 0.0
    cost_left_out: float = 0.0
    """What the searches from here on that the outline leaves out add to the plan's figures."""

    @property
    def is_fixed(self) -> bool:
        """Whether no finding makes a difference to what is done next."""
        return len(self.then) < 2 and all(each.is_fixed for each in self.then)


Reached = list[tuple[float, Step]]
"""Steps, each with the chance of getting there."""


def outline(tree: Step, least_gain: float = 0.0) -> Outline:
    """Merge the branches of `tree` that call for the same actions.

    It stops early wherever all the rest would, on average, take under `least_gain` off the loss.
    """
    return _merged((), [(1.0, tree)], least_gain)


def _merged(found: tuple[Value, ...], steps: Reached, least_gain: float) -> Outline:
    answers = [step.answer for _, step in steps]
    arrival = found, sum(chance for chance, _ in steps), (min(answers), max(answers))
    clue, likeliest = steps[0][1].clue, _likeliest(steps)
    if least_gain and steps[0][1].branches:
        gain = sum(chance * (step.loss - step.expected_loss) for chance, step in steps)
        if gain < least_gain * arrival[1]:
            cost = sum(chance * step.expected_cost for chance, step in steps)
            return Outline(*arrival, None, (), likeliest, gain, cost)
    then = tuple(_merged(tuple(found), after, least_gain) for found, after in _grouped(steps))
    left_out = sum(each.gain_left_out for each in then), sum(each.cost_left_out for each in then)
    return Outline(*arrival, clue, then, likeliest, *left_out)


def _grouped(steps: Reached) -> list[tuple[list[Value], Reached]]:
    """The findings that call for the same actions, each group with the steps that it leads to.

    Stops stay apart where the last finding alone says which value is likeliest.
    """
    by_finding = _by_finding(steps)
    decides = all(
        following[0][1].clue is None and len(_likeliest(following)) == 1
        for following in by_finding.values()
    )
    groups: list[tuple[list[Value], Reached]] = []
    for finding, following in by_finding.items():
        for findings, others in groups:
            both = others + following
            if _agree(both) and not (decides and _likeliest(both)[1:]):
                findings.append(finding)
                others.extend(following)
                break
        else:
            groups.append(([finding], following))
    return groups


def _likeliest(steps: Reached) -> tuple[str, ...]:
    return tuple(sorted({step.likeliest for _, step in steps if step.likeliest is not None}))


def _by_finding(steps: Reached) -> dict[Value, Reached]:
    following: dict[Value, Reached] = {}
    for chance, step in steps:
        for found, share, after in step.branches:
            following.setdefault(found, []).append((chance * share, after))
    return following


def _agree(steps: Reached) -> bool:
    """Whether one list of instructions serves all these steps, on every finding that can occur."""
    if len({(step.clue, not step.branches) for _, step in steps}) > 1:
        return False
    return len(steps) == 1 or all(map(_agree, _by_finding(steps).values()))
