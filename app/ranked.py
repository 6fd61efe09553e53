"""The requests that follow every edit: the ranking, and what one node's beliefs imply."""

import re
from dataclasses import dataclass, field
from itertools import takewhile

from dsep.app.desk import Desk
from dsep.app.keys import table
from dsep.app.passages import Passage, passages
from dsep.app.statements import first_name
from dsep.design import Answer, Ranking
from dsep.design.studies.toml import read_toml
from dsep.design.value.scores import Verdict
from dsep.design.value.standings import in_cell
from dsep.display import Block, shown
from dsep.wording import listing, number, option, percent

SHOWN_VALUES = 8
OTHER_COUPLING = 'coupling = "independent"', "setting a node's effect to “can run either way”"


@dataclass(frozen=True)
class Chance:
    """A figure to show as a bar. `share` is its length, if the figure is a chance."""

    name: str
    shown: str
    share: float | None


@dataclass(frozen=True)
class Outcome:
    """What a search might turn up, its chance, and the answer after it."""

    found: str
    chance: str
    answer: str


@dataclass(frozen=True)
class RankedClue:
    """A clue's score. `share` is its learning as a share of the best clue's.

    `node` is the node that it is, or that it is evidence about: for a link, the effect.
    """

    name: str
    title: str
    node: str
    verdict: Verdict
    learning: str
    share: float
    cost: str
    outcomes: list[Outcome]
    reason: str


@dataclass(frozen=True)
class Ranked:
    """The answer, the advice, and the clues, best first. All are empty if there is no query."""

    answer: list[Chance] = field(default_factory=list)
    sentence: str = ""
    advice: list[Passage] = field(default_factory=list)
    clues: list[RankedClue] = field(default_factory=list)
    notes: list[Passage] = field(default_factory=list)


@dataclass(frozen=True)
class Effect:
    """The chances that a cause raises a node, lowers it, or does neither."""

    cause: str
    chances: list[Chance]


@dataclass(frozen=True)
class Implied:
    """What the beliefs about a node imply."""

    effects: list[Effect]
    base_rates: list[Chance]


def rank(desk: Desk, text: str, fit: str | None = None) -> Ranked:
    """Check the study, and rank its clues."""
    study = desk.study(text, fit)
    if not study.query_names:
        return Ranked()
    ranking = study.rank(progress=desk.progress)
    answer, sentence = ranking.answer, ranking.answer.sentence()
    opening = takewhile(lambda block: block != sentence, ranking.blocks())
    advice = passages(block for block in opening if _is_for_the_page(block))
    notes = passages([*answer.details(distribution=False), *map(_in_page_terms, answer.notes)])
    return Ranked(_figures(answer), sentence, advice, _clues(ranking, text), notes)


def implied(desk: Desk, text: str, node: str, theory: str | None = None) -> Implied:
    """The effects of a node's causes, and how often it has each value."""
    words = {"positive": "raises it", "no_effect": "no effect", "negative": "lowers it"}
    effects, base_rates = [], []
    for row in desk.model(text, theory).describe().rows():
        if row["node"] == node and row["kind"] == "arrow":
            effects.append(Effect(row["other"], [_share(words[key], row[key]) for key in words]))
        elif row["node"] == node and row["kind"] == "node":
            base_rates = [_share(str(value), rate) for value, rate in row["base_rate"].items()]
    return Implied(effects, base_rates)


def _is_for_the_page(block: Block) -> bool:
    """Lines to type into a file, and what leads up to them, give way to the page's controls."""
    return isinstance(block, str) and not block.endswith(":") and option("size", 2) not in block


def _in_page_terms(note: str) -> str:
    note = note.replace(*OTHER_COUPLING)
    cure = "To state your own, choose a node in the drawing, and then Chances."
    return re.sub(r"State your own under \[nodes.*", cure, note, flags=re.DOTALL)


def _share(name: str, share: float) -> Chance:
    return Chance(name, percent(round(share, 14)), share)


def _figures(answer: Answer) -> list[Chance]:
    if answer.chances:
        likeliest = sorted(answer.chances.items(), key=lambda pair: -pair[1])[:SHOWN_VALUES]
        return [Chance(name, number(chance), chance) for name, chance in likeliest]
    return [Chance("", number(answer.value), answer.value if answer.is_yes_no else None)]


def _clues(ranking: Ranking, text: str) -> list[RankedClue]:
    items = table(read_toml(text), "evidence")
    most = ranking.best.learning if ranking.best else 1
    clues = []
    for score, row in zip(ranking.scores, ranking.rows(), strict=True):
        (name,) = score.clues
        outcomes = [
            Outcome(
                listing(each["found"]),
                number(each["chance"]),
                shown(in_cell(each["answer"], each.get("likeliest"))),
            )
            for each in row["findings"]
        ]
        clues.append(
            RankedClue(
                name,
                ranking.title(score),
                node=first_name(str(table(items, name).get("about", ""))) or name,
                verdict=score.verdict,
                learning=percent(score.learning),
                share=score.learning / most,
                cost=number(score.cost),
                outcomes=outcomes,
                reason=row["reason"],
            )
        )
    return clues
