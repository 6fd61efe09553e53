"""A report as one web page that needs nothing else."""

from __future__ import annotations

import hashlib
import re
from base64 import b64encode
from importlib.resources import files
from urllib.parse import quote

from jinja2 import Environment, StrictUndefined
from markupsafe import Markup

from dsep.design.reporting.contents import contents
from dsep.design.reporting.parts import Contents, Figure, Form, Instructions, Picture
from dsep.design.reporting.report import Report
from dsep.design.reporting.words import Words
from dsep.design.reporting.writing.guide_data import guide_data, literal
from dsep.display import Table, as_html
from dsep.wording import number

SCRIPTS = ("states.js", "advice.js", "ticks.js", "guide.js")


def page(report: Report, drawn: Contents | None = None, *, generator: str = "dsep") -> str:
    """The page, with the figures of its `drawn` contents; or else with none, and no matplotlib.

    Its policy lets the browser run one script, its own, and fetch nothing.

    >>> from dsep.design import Study
    >>> from dsep.design.reporting.report import compile_report
    >>> page(compile_report(Study.example("democracy")))[:15]
    '<!doctype html>'
    """
    # The scripts become one, in which each finds what it would import.
    script = re.sub(r"(?ms)^import .*?;\n", "", "\n".join(map(_asset, SCRIPTS)))
    jinja = Environment(
        autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    jinja.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "ensure_ascii": False}
    jinja.filters |= {
        "block": lambda block: Markup(as_html([block])),
        "as_file": lambda text: f"data:application/toml;charset=utf-8,{quote(text)}",
        "guide_data": lambda guide: guide_data(guide, report),
        "literal": literal,
        "number": number,
    }
    for kind in (Figure, Form, Instructions, Picture, Table):
        jinja.tests[kind.__name__] = lambda part, kind=kind: isinstance(part, kind)
    return jinja.from_string(_asset("page.jinja")).render(
        contents=drawn or contents(report),
        report=report,
        words=Words(report.study),
        generator=generator,
        style=Markup(_asset("page.css")),
        script=Markup(script),
        script_hash=b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )


def _asset(name: str) -> str:
    return files(__package__).joinpath(name).read_text(encoding="utf-8")
