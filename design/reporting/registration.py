"""A pre-registration: a study and its plan, frozen with a date and a digest."""

from __future__ import annotations

import datetime
import hashlib
import json
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field
from typing import TYPE_CHECKING, Any

import dsep
from dsep.design.planning.steps import Step
from dsep.design.query.variables import Value
from dsep.design.reporting.learned import Learned
from dsep.design.reporting.source import StudyText
from dsep.design.reporting.terms import Terms
from dsep.design.reporting.words import Words
from dsep.design.seeds import Seed
from dsep.design.studies.study import Study
from dsep.design.studies.toml import read_toml, write_toml
from dsep.display import Block, Verbatim, printable
from dsep.errors import DsepError, at
from dsep.files import FilePath, check_replaceable, read_text, write_text
from dsep.progress import Progress, as_progress
from dsep.results import Result

if TYPE_CHECKING:
    from dsep.design.data.reading import Data
    from dsep.design.studies.posterior import Posterior

FORMAT = 1

HEADER = """\
# A pre-registration, made by dsep. Do not edit it: the digest covers every key.
# Each step of the plan names a clue, and after each finding the place of the next step, from 0.
"""

Move = tuple[str, tuple[tuple[Value, int], ...]] | tuple[()]
"""A clue, and after each finding the place of the next move; or nothing, to stop."""


@dataclass(frozen=True, repr=False)
class Registration(Result):
    """`study` is the text of its file, and `summary_text` the plan in words.

    The plan begins at the last of its `moves`. `data` says what it was fitted to, if anything.

    >>> registration = register(Study.example("democracy"), budget=2.5)
    >>> registration.moves[-1][0], Registration.parse(registration.to_toml()) == registration
    ('M', True)
    """

    date: str
    version: str
    data: str
    terms: Terms = field(repr=False)
    summary_text: str = field(repr=False)
    study: str = field(repr=False)
    moves: tuple[Move, ...] = field(repr=False)

    @property
    def digest(self) -> str:
        """The SHA-256 of its keys as sorted JSON, which no line ending or comment changes."""
        return _digest(self._keys())

    @classmethod
    def read(cls, path: FilePath) -> Registration:
        """Open a registration, and check it against its digest."""
        text = read_text(path)
        with at(path):
            return cls.parse(text)

    @classmethod
    def parse(cls, text: str) -> Registration:
        """Read the text of a registration."""
        keys = read_toml(text)
        if "registration" not in keys:
            raise DsepError("This is not a registration. Name the file that registering wrote.")
        if keys["registration"] != FORMAT:
            raise DsepError("A later dsep made this registration. Upgrade dsep.")
        if keys.pop("digest", None) != _digest(keys):
            raise DsepError(
                "This registration was changed after it was made: it does not match its digest. "
                "Use the copy that was lodged."
            )
        moves = (m and (m[0], tuple(map(tuple, m[1]))) for m in map(json.loads, keys["plan"]))
        stated = keys["date"], keys["version"], keys["data"], Terms(**keys["terms"])
        return cls(*stated, keys["summary"], keys["study"], tuple(move or () for move in moves))

    def to_toml(self) -> str:
        """The text of its file."""
        return HEADER + write_toml({"digest": self.digest, **self._keys()})

    def save(self, path: FilePath, *, overwrite: bool = False) -> None:
        """Write the file. Not even an earlier registration is replaced, unless told to."""
        check_replaceable(path, overwrite=overwrite)
        write_text(path, self.to_toml())

    def blocks(self) -> Iterator[Block]:
        """The date and the digest, and what to do with them."""
        yield f"Registered on {self.date}, with the digest"
        yield Verbatim(self.digest)
        yield (
            "Lodge the file, or just its digest, with a registry or a colleague before the "
            "fieldwork. Only their record can prove the date."
        )

    def _keys(self) -> dict[str, Any]:
        return {
            "registration": FORMAT,
            "date": self.date,
            "version": self.version,
            "data": self.data,
            "summary": self.summary_text,
            "study": self.study,
            "plan": [json.dumps(move, ensure_ascii=False) for move in self.moves],
            "terms": {key: to for key, to in asdict(self.terms).items() if to is not None},
        }


def register(
    study: Study,
    data: Data | Posterior | None = None,
    *,
    case: str | None = None,
    seed: Seed = 0,
    source: str | None = None,
    folder: FilePath = ".",
    progress: Progress | bool = False,
    **terms: Any,
) -> Registration:
    """Freeze `study` with its best plan, as of today. The keywords are those of a report."""
    if not isinstance(study, Study):
        raise DsepError('Only a study can be registered. Read one: Study.read("study.toml").')
    agreed = Terms.checked(study, **terms)
    learned = Learned.of(study, data, case, seed, as_progress(progress))
    planned = learned.study if learned else study
    plan, words = agreed.plan(planned, seed, as_progress(progress)), Words(planned)
    lines = [words.answer(plan.answer)]
    for block in (*plan.conclusion(), *plan.particulars()):
        if isinstance(block, str | Verbatim):
            lines.append(words.plain(block if isinstance(block, str) else block.text))
    return Registration(
        datetime.date.today().isoformat(),
        dsep.__version__,
        data_in_brief(learned),
        agreed,
        printable("\n\n".join(lines) + "\n"),
        StudyText.of(study, source, folder).whole,
        _moves(plan.tree),
    )


def data_in_brief(learned: Learned | None) -> str:
    """Enough of the data to tell later whether they have changed."""
    if learned is None:
        return "none"
    cases = learned.cases
    digest = _digest([cases.nodes, cases.patterns.tolist(), cases.counts.tolist()])[:12]
    about = f", about {learned.case}" if learned.case else ""
    return f"{cases.total:,} cases (digest {digest}){about}"


def _moves(tree: Step) -> tuple[Move, ...]:
    """The steps of a tree, each after those that it leads to. Like branches are written once."""
    places: dict[Move, int] = {}

    def place(step: Step) -> int:
        after = tuple((found, place(following)) for found, _, following in step.branches)
        return places.setdefault(() if step.clue is None else (step.clue, after), len(places))

    place(tree)
    return tuple(places)


def _digest(keys: object) -> str:
    return hashlib.sha256(json.dumps(keys, sort_keys=True, default=str).encode()).hexdigest()
