"""Every example in the README and the manual runs, and prints what is shown."""

import doctest
import re
import shlex
from pathlib import Path

import pytest
import typer

from dsep.cli import app

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r'^```(\w*)(?: title="([^"]+)")?\n(.*?)^```$', re.MULTILINE | re.DOTALL)
FLAGS = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
PROGRAM = typer.main.get_command(app)


def run_console(cli, block):
    for command, shown in re.findall(
        r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", block, re.MULTILINE
    ):
        program, *arguments = shlex.split(command.replace("\\\n", " "), comments=True)
        assert program == "dsep", f"only dsep commands can be checked: {command}"
        target = arguments[-1] if arguments[-2:-1] == [">"] else None
        run = cli(*(arguments[:-2] if target else arguments))
        assert run.status == (2 if shown.startswith("dsep: ") else 0), f"{command}\n{run.err}"
        if target:
            Path(target).write_text(run.out, encoding="utf-8")
        elif shown.strip():
            printed = run.out or run.err
            assert doctest.OutputChecker().check_output(shown, printed, FLAGS), (
                f"{command}\n{printed}"
            )


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_examples_print_what_is_shown(page, cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {}
    for language, title, block in BLOCK.findall(page.read_text(encoding="utf-8")):
        assert language != "python", "write Python examples as pycon, so that they are checked"
        if title:
            Path(title).write_text(block, encoding="utf-8")
        elif language == "console":
            run_console(cli, block)
        elif language == "pycon":
            test = doctest.DocTestParser().get_doctest(block, names, page.name, str(page), 0)
            report = []
            doctest.DocTestRunner(optionflags=FLAGS).run(test, out=report.append, clear_globs=False)
            assert not report, "".join(report)
            names = test.globs


def prose(page):
    return BLOCK.sub("", page.read_text(encoding="utf-8"))


def anchors(page):
    """The names that GitHub gives to a page's headings."""
    headings = re.findall(r"^#+ (.*)$", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def leads_somewhere(page, link):
    file, _, anchor = link.partition("#")
    target = page.parent / file if file else page
    return target.exists() and (not anchor or anchor in anchors(target))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_somewhere(page):
    links = re.findall(r"\]\((?!https?:)([^)]+)\)", prose(page))
    assert [link for link in links if not leads_somewhere(page, link)] == []


def test_the_command_reference_has_every_command():
    documented = re.findall(r"^\| `dsep (\w+)", prose(ROOT / "docs" / "commands.md"), re.MULTILINE)
    assert sorted(documented) == sorted(PROGRAM.commands)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_option_that_a_page_names_exists(page):
    commands = [PROGRAM, *PROGRAM.commands.values()]
    options = {name for command in commands for option in command.params for name in option.opts}
    named = set(re.findall(r"(?<![\w<-])--[a-z][\w-]+", prose(page)))
    assert named - options - {"--help"} == set()
