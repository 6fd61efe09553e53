"""The panel that shows where each finding would move the answer."""

from collections.abc import Sequence
from dataclasses import dataclass

from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from dsep.design.value.answers import Answer
from dsep.design.value.scores import Finding, Score
from dsep.plotting.lettering import text_width, wrap
from dsep.plotting.paper import page_width
from dsep.plotting.series import GUIDE, beside
from dsep.plotting.style import BLUE, NOTE, ORANGE, SILVER, WHITE
from dsep.wording import number

_SPAN = 60.0
"""The least points across between the lowest finding and the highest."""


@dataclass(frozen=True)
class FindingsPanel:
    """A row for each of `scores`, with a dot for each finding, about the answer `now`."""

    now: Answer
    scores: Sequence[Score]

    @property
    def note(self) -> str:
        """How to read it."""
        note = "Each dot is a finding, larger if it is likelier. The dashed line is the answer now."
        if self._has_reversals:
            note += f" Left of 0, something other than {self.now.likeliest} becomes the likeliest."
        return note

    @property
    def width(self) -> float:
        """The least points across for the findings and their names."""
        return sum(self._margins()) + _SPAN

    def names(self) -> list[str]:
        """All the texts that stand in the rows."""
        return [text for score in self.scores for text in self._ends(score)]

    def draw(self, ax: Axes, width: float) -> None:
        """Draw on a panel that will be at least `width` across."""
        now, places = self.now.value, []
        for row, score in enumerate(self.scores):
            if not score.learning:
                continue
            findings = sorted(score.findings, key=self._place)
            places += (own := [self._place(finding) for finding in findings])
            ax.hlines(row, own[0], own[-1], color=SILVER, linewidth=1.2, zorder=1)
            areas = [4 + 110 * finding.chance for finding in findings]
            colours = [ORANGE if place < now else BLUE for place in own]
            ax.scatter(own, [row] * len(own), areas, colours, ec=WHITE, lw=0.5, zorder=3)
            for text, end, gap in zip(self._ends(score), (own[0], own[-1]), (-8, 8), strict=True):
                beside(ax, text, end, row, gap=gap)
        ax.axvline(now, **GUIDE)
        (left, right), low, high = self._margins(), min(*places, now), max(*places, now)
        per_point = (high - low or 1) / (width - left - right)
        least, most = self.now.distribution[0][0], self.now.distribution[-1][0]
        measure = f"the answer (now {number(now)}) becomes"
        if self.now.chances:
            least, most, measure = (
                -1,
                1,
                f"chance of the likeliest (now {self.now.likeliest}, {number(now)})",
            )
            ax.xaxis.set_major_formatter(lambda place, _: f"{abs(place):.3g}")
        ticks = MaxNLocator(3, steps=[1, 2, 5, 10]).tick_values(low, high)
        ax.set_xticks([tick for tick in ticks if least - 1e-9 <= tick <= most + 1e-9])
        ax.set(xlim=(low - left * per_point, high + right * per_point), xlabel=measure)

    @property
    def _has_reversals(self) -> bool:
        findings = (each for score in self.scores if score.learning for each in score.findings)
        return any(finding.likeliest != self.now.likeliest for finding in findings)

    def _place(self, finding: Finding) -> float:
        """Its answer. One that is the chance of another value than now goes left of 0."""
        return finding.answer if finding.likeliest == self.now.likeliest else -finding.answer

    def _margins(self) -> list[float]:
        """The points that the names of the findings take on the left, and on the right."""
        sides = zip(*(self._ends(score) for score in self.scores if score.learning), strict=True)
        return [max(text_width(text, NOTE) for text in side) + 10 for side in sides] or [0, 0]

    def _ends(self, score: Score) -> list[str]:
        """What the findings are called at the two ends of a row."""
        if not score.learning:
            return []
        places = [self._place(finding) for finding in score.findings]
        near = 1e-9 * (max(places) - min(places))
        ends = (
            [each for each in score.findings if abs(self._place(each) - end) <= near]
            for end in (min(places), max(places))
        )
        return [wrap(self._named(score.clues, tied), page_width() / 8, NOTE) for tied in ends]

    def _named(self, clues: Sequence[str], findings: Sequence[Finding]) -> str:
        """Findings in words. Long names are left to the row's label, which has them in order."""
        if len(clues) > 1 and len(findings) > 1:
            return f"{len(findings):,} findings"
        names = [f"{clue}=" if max(map(len, clues)) < 4 else "" for clue in clues]
        return " or ".join(
            ", ".join(f"{name}{found}" for name, found in zip(names, each.found, strict=True))
            + f" → {each.likeliest}" * bool(each.likeliest)
            for each in findings
        )
