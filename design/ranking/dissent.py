"""What each rival theory would advise, were it known to be true, against the common advice."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from dsep.design.value.case import Case
from dsep.design.value.joints import Joints
from dsep.design.value.losses import NEGLIGIBLE


class Dissent(NamedTuple):
    """A theory's own `best` clues, their `learning` under it, and how much less the advice has."""

    theory: str
    best: tuple[str, ...]
    learning: float
    regret: float


def dissents(
    case: Case,
    theories: Sequence[str],
    sets: Sequence[tuple[str, ...]],
    advice: tuple[str, ...],
    loss: str,
) -> Iterator[Dissent]:
    """Rank `sets` under each of `theories`. A tie goes to the earlier, and so to the advice."""
    clues = list(dict.fromkeys(clue for each in sets for clue in each))
    members = {each: tuple(sorted(map(clues.index, each))) for each in sets}
    scale, count = case.scale(case.tabulate()), len(case.theories)
    found = {
        each: scale.learning(table.reshape(count, len(scale.values), -1).swapaxes(0, 1), loss)
        for each, table in Joints(case, clues, by_draw=True).tables(list(members.values()))
    }
    for at, name in enumerate(case.theories):
        if name in theories:
            learning = {each: float(found[places][at]) for each, places in members.items()}
            most = max(learning.values(), default=0.0)
            best = next((each for each in sets if learning[each] > most - NEGLIGIBLE), ())
            yield Dissent(
                name, best if most else (), most, round(most - learning.get(advice, 0), 12)
            )
