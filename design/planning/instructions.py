"""A plan's outline in words."""

from collections.abc import Iterator, Sequence
from itertools import count, islice

from dsep.design.model.clues import Trip
from dsep.design.planning.steps import Outline
from dsep.design.value.case import Case
from dsep.design.value.standings import in_words
from dsep.display import SHOWN_ROWS
from dsep.wording import listing, number, percent

GOES_ON = " ..."
RANGE = " between "


def instructions(case: Case, outline: Outline) -> list[str]:
    """The lines of the outline, as deep as there is room for."""
    shown: list[str] = []
    for depth in count(1):
        lines = list(islice(_lines(case, outline, (), "Look", depth), SHOWN_ROWS + 1))
        if lines == shown or (shown and len(lines) > SHOWN_ROWS):
            break
        shown = lines
    return shown


def fixed_run(part: Outline) -> tuple[list[str], Outline]:
    """The clues looked for in a row from `part`, whatever turns up, and the last one's outline."""
    run = [str(part.clue)]
    while len(part.then) == 1 and part.then[0].clue is not None:
        part = part.then[0]
        run.append(str(part.clue))
    return run, part


def condition_of(clue: str, part: Outline) -> str:
    """The findings that lead to `part`, as in `M=0 or nothing`."""
    return f"{clue}={listing(part.found, last='or')}"


def stop_of(part: Outline) -> str:
    """What is believed where `part` stops, as in `norms is likeliest (0.72)`."""
    low, high = (in_words(round(answer, 14), None) for answer in part.answers)
    answer = low if low == high else f"{RANGE.lstrip()}{low} and {high}"
    if part.likeliest:
        chance = answer if low == high else f"a chance {answer}"
        return f"{listing(part.likeliest, last='or', limit=4)} is likeliest ({chance})"
    return f"the answer is {answer}"


def _lines(
    case: Case, part: Outline, seen: Sequence[str], opening: str, depth: int
) -> Iterator[str]:
    """A part of the outline that comes once `seen` are, down to `depth` choices."""
    run, end = fixed_run(part)
    if len(end.then) == 1:
        yield f"{opening} {_by_trip(case, run, seen)}, then stop: {stop_of(end.then[0])}."
        return
    if run[1:]:
        opening = f"{opening} {_by_trip(case, run[:-1], seen)}, and then"
    following = end.then if depth else ()
    yield f"{opening} {_by_trip(case, run[-1:], [*seen, *run[:-1]])}.{GOES_ON * (not following)}"
    for each in following:
        condition = f"If {condition_of(run[-1], each)} ({percent(each.chance / end.chance)}),"
        if each.clue is None:
            yield f"  {condition} stop: {stop_of(each)}."
        else:
            lines = _lines(case, each, [*seen, *run], f"{condition} look", depth - 1)
            yield from (f"  {line}" for line in lines)


def _by_trip(case: Case, clues: Sequence[str], seen: Sequence[str]) -> str:
    """`for A; for B and C on the trip capital (cost 3)`. A cost is named where it is paid."""
    groups: dict[Trip | None, list[str]] = {}
    for clue in clues:
        groups.setdefault(case.clues[clue].trip, []).append(clue)
    due = set(case.trips(*clues)).difference(case.trips(*seen))
    parts = []
    for trip, members in groups.items():
        fare = f" (cost {number(trip.cost)})" if trip and trip in due and trip.cost else ""
        where = f" on the trip {trip.label or trip.name}{fare}" if trip else ""
        parts.append(f"for {case.title(*members)}{where}")
    return "; ".join(parts)
