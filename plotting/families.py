"""Figures of a family of graphs: every member, and the census."""

from collections.abc import Iterator, Mapping
from itertools import islice

from matplotlib.axes import Axes

from dsep.errors import DsepError
from dsep.families import Census, Family
from dsep.masks import subset
from dsep.plotting.charts import first_rows, row_chart
from dsep.plotting.dispatch import plot
from dsep.plotting.series import bars
from dsep.plotting.sheets import MAX_PANELS, Panel, Sheet, sheet_of
from dsep.wording import counted, listing, percent


@plot.register(Family)
def draw_family(
    family: Family,
    *,
    ax: Axes | None = None,
    learning: Mapping[int, float] | None = None,
    note: str = "",
) -> Sheet | Axes:
    """Every graph of `family`, in order, titled by when its clue can be informative.

    This is a `Sheet`; or `ax` with the sheet on it, if there is only one page. With one clue it is
    Figure 7.4 of Humphreys and Jacobs, *Integrated Inferences*. `learning` is a share for each
    graph, by its number, to print under its panel, and `note` ends the caption.

    >>> from dsep import clue_family
    >>> draw_family(clue_family(clues=1))
    <Sheet of 34 graphs on 1 page>
    """
    rules = family.rules
    members = list(islice(family.members(), MAX_PANELS + 1))
    # Anticlockwise from the lower left, which puts the book's X and Y below and K and Q above.
    parts = [*rules.cause, *rules.outcome, *rules.query, *reversed(range(len(rules.nodes)))]
    notes = {number: percent(share) for number, share in (learning or {}).items()}
    caption = [
        *_caption(family),
        *["Under each graph is its expected learning."] * bool(notes),
        note,
    ]
    sheet = sheet_of(
        [
            Panel(m.graph, m.number, m.label.replace("; ", "\n"), notes.get(m.number, ""))
            for m in members
        ],
        rules.names(dict.fromkeys(parts)),
        query=family.query,
        clues=family.clues if rules.has_labels else (),
        heading=_heading(family, len(members)),
        caption=" ".join(caption),
    )
    if ax is not None and len(sheet) > 1:
        raise DsepError(
            f"The family takes {len(sheet)} pages, and an Axes holds one. "
            "Choose it: plot(family).draw(0, ax=ax)."
        )
    return sheet if ax is None else sheet.draw(ax=ax)


@plot.register(Census)
def draw_census(census: Census, *, ax: Axes | None = None) -> Axes:
    """A bar for each pattern of informativeness, or each role, the commonest first."""
    by_role, clue = census.by == "role", listing(census.clues, last="or")
    rows, more = first_rows(list(census.rows()), "roles" if by_role else "patterns")
    if not rows:
        raise DsepError("This census has a size and no counts to draw. Print it instead.")
    title = f"The role of {clue}" if by_role else f"When {clue} can be informative"
    note = "" if by_role else "Each row lists what may have been observed; 0 stands for nothing."
    labels = [row["role" if by_role else "informative_given"] for row in rows]
    counts = [f"{row['graphs']:,} ({percent(row['share'])})" for row in rows]
    with row_chart(ax, title, note + more, labels, notes=counts) as drawn:
        bars(drawn.ax, [row["share"] for row in rows], counts)
        drawn.ax.set_xlabel(f"share of {counted(census.size, 'graph')}")
    return drawn.ax


def _heading(family: Family, size: int) -> str:
    if family.rules.has_labels:
        clues, query = listing(family.clues, last="or"), listing(family.query)
        return f"When {clues} can be informative about {query}, in {counted(size, 'graph')}"
    return f"{counted(size, 'graph')} over {listing(family.nodes)}"


def _caption(family: Family) -> Iterator[str]:
    rules = family.rules
    if rules.has_labels:
        yield (
            "Each title lists the sets of observed nodes given which the clue is d-connected to "
            "the query; 0 stands for none."
        )
    if not rules.labelled and len(rules.clues) > 1:
        yield "Graphs that differ only in the names of the clues appear once."
    for kept in family.filters:
        demands = [f"has the role {role}" for role in kept.roles]
        demands += [
            f"{'can' if wanted else 'cannot'} be informative with "
            f"{listing(subset(rules.names(rules.over), number))} observed"
            for number, wanted in kept.informative
        ]
        clues = listing(rules.names(kept.clues), last="or")
        yield f"In the graphs shown, {clues} {listing(demands)}."
