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


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_somewhere(page):
    links = re.findall(
        r"\]\((?!https?:|#)([^)#]+)", BLOCK.sub("", page.read_text(encoding="utf-8"))
    )
    assert [link for link in links if not (page.parent / link).exists()] == []


def test_the_command_reference_has_every_command_and_no_option_that_is_gone():
    text = (ROOT / "docs" / "commands.md").read_text(encoding="utf-8")
    documented = dict(re.findall(r"^\| `dsep (\w+).*\|(.*)\|$", text, re.MULTILINE))
    commands = typer.main.get_command(app).commands
    assert documented.keys() == commands.keys()
    for name, command in commands.items():
        flags = {flag for parameter in command.params for flag in parameter.opts}
        assert set(re.findall(r"--[\w-]+", documented[name])) <= flags, name
