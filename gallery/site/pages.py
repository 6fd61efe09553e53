"""The pages of the site."""

from functools import cache
from pathlib import Path

import jinja2

from dsep.display import as_html
from dsep.files import FilePath
from dsep.gallery.catalogue import EXAMPLES, INTRODUCTION, SECTIONS
from dsep.gallery.running import Output
from dsep.gallery.site import families, folder
from dsep.informativeness import conditions_label
from dsep.plotting import inline_svg
from dsep.progress import Progress, quietly

FAMILIES = {"one-clue.html": 1, "two-clues.html": 2}
ASSETS = ("style.css", "filters.js")
FULL_SIZE = 2
"""How many times its printed size a figure is when opened alone. style.css shrinks it on a page."""


def build_site(directory: FilePath, *, progress: Progress = quietly) -> Path:
    """Run every example, write the site into `directory`, and return the page to open.

    The folder must be new, empty, or an earlier gallery. No file of the user's is replaced.
    """
    target = Path(directory)
    own = [f"{name}.{suffix}" for name in EXAMPLES for suffix in ("html", "svg")]
    folder.check_free(target, ["index.html", *FAMILIES, *ASSETS, *own])  # before the long wait
    files = shared_files()
    for done, (name, example) in enumerate(EXAMPLES.items()):
        progress(done, len(EXAMPLES))
        files |= example_files(name, example.run())
    folder.publish(target, files)
    return target / "index.html"


def shared_files() -> dict[str, str]:
    """The index, the pages of the families, and what all pages load."""
    files = {name: (Path(__file__).parent / name).read_text(encoding="utf-8") for name in ASSETS}
    files["index.html"] = render("index.jinja", introduction=INTRODUCTION, sections=SECTIONS)
    return files | {name: family_page(count) for name, count in FAMILIES.items()}


def family_page(clues: int) -> str:
    """Every graph with this many clues, under the filters."""
    observed = {conditions_label([seen]): words for seen, words in families.OBSERVED.items()}
    family = families.FamilyPage.of(clues)
    return render("family.jinja", family=family, observed=observed, radius=families.RADIUS)


def example_files(name: str, output: Output) -> dict[str, str]:
    """An example's page and its figure."""
    example, ordered = EXAMPLES[name], [None, *EXAMPLES.values(), None]
    place = ordered.index(example)
    near = {"Previous": ordered[place - 1], "Next": ordered[place + 1]}
    results = [as_html([block]) for block in output.blocks()]
    return {
        f"{name}.html": render("example.jinja", example=example, results=results, near=near),
        f"{name}.svg": inline_svg(output.figure, description=example.title, zoom=FULL_SIZE),
    }


def render(template: str, **values: object) -> str:
    """Fill in one of the templates that lie beside this file."""
    return _templates().get_template(template).render(values)


@cache
def _templates() -> jinja2.Environment:
    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    templates.filters["tag"] = families.tag
    return templates
