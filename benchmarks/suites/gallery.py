"""The gallery's site, and an analysis of chapter 16 on a user's data."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

from benchmarks.timing import Job
from dsep.design import Model
from dsep.gallery import figure_16_11, studies
from dsep.gallery.catalogue import EXAMPLES
from dsep.gallery.running import Output
from dsep.gallery.site import build_site
from dsep.gallery.site.pages import family_page


def jobs(folder: Path, seed: int) -> Iterator[Job]:
    """There is no peer: the book draws these figures with one-off scripts."""
    for clues, size in ((1, "34 graphs"), (2, "1,586 graphs")):
        yield Job("a family's page", size, partial(family_page, clues))

    world = Model.read(Path(studies.__file__).with_name("countries.toml"))
    for cases in (20, 80, 800):
        file = folder / f"countries-{cases}.csv"
        world.simulate(cases, seed=seed).to_csv(file, index=False)
        yield Job("Figure 16.11 from a file", f"{cases} cases", partial(draw, file))

    site = folder / "site"  # the first build is slow enough to be the only one timed, fits and all
    yield Job(
        "the site",
        f"{len(EXAMPLES)} examples",
        partial(build_site, site),
        command=["gallery", "-o", site],
    )


def draw(file: Path) -> None:
    """Fit, check and lay out the figure."""
    Output.of(figure_16_11.example(file)).figure.draw_without_rendering()
