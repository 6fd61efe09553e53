"""The static site. Building it and starting Python in it are slow, so one test does all of it."""

import shutil
import subprocess
import sys

import pytest

from dsep.app.site import build_site
from dsep.design.studies.file import example_text
from dsep.errors import DsepError
from tests.app import jobs
from tests.app.asking import REFERENCE
from tests.app.driving import hosting, visiting
from tests.browser import chromium, lacking

IS_COPIED = "navigator.serviceWorker.ready.then(() => true)"


def test_a_folder_of_the_users_is_not_built_into(tmp_path):
    (tmp_path / "index.html").write_text("mine")
    with pytest.raises(DsepError, match="not empty"):
        build_site(tmp_path)


def test_its_jobs_need_no_library_that_it_lacks_and_the_others_say_so():
    command = [sys.executable, "-m", "tests.app.without_libraries"]
    done = subprocess.run(command, cwd=REFERENCE.parents[1], capture_output=True, text=True)
    assert "the installed app" in done.stdout, done.stderr


def test_a_whole_job_is_done_in_the_browser_and_kept_shared_and_continued_offline(tmp_path, cli):
    if shutil.which("npm") is None:
        lacking("needs npm, to fetch Pyodide")
    with chromium() as browser, visiting(browser) as open_tab:
        built = cli("app", "--export", tmp_path / "workbench")
        if "npm pack" in built.err or "pip` failed" in built.err:
            lacking(built.err)
        assert built.status == 0, built.err
        with hosting(tmp_path) as host:
            tab = open_tab(f"{host}workbench/")
            jobs.from_nothing_to_a_field_guide(tab)
            (file := tmp_path / "study.toml").write_bytes(
                tab.press("Export").download("Study file")
            )
            assert tab.button("report.html").is_disabled()
            jobs.agrees_with_the_command_line(tab.press("Close"), cli, file)
            assert "needs the installed app" in tab.press("Data").text(".page")
            link = tab.press("Share").field("Link").input_value()
            tab.press("Close").fill("Title", "Changed since")
            assert tab.page.evaluate(IS_COPIED)

        other = open_tab(link)  # the host is gone
        assert other.field("Title").input_value() == "Changed since"
        assert other.press("Replace it").source() == file.read_text("utf-8")
        assert other.ranking() == tab.ranking() != []
        tab.page.get_by_text("changed elsewhere").wait_for()
        assert tab.source() == file.read_text("utf-8")
        a_slow_plan_holds_up_no_edit(other)


def a_slow_plan_holds_up_no_edit(tab):
    tab.fill("The study's text", (REFERENCE / "workloads" / "web_200.toml").read_text("utf-8"))
    tab.button("Plan for a budget").click()
    tab.page.locator(".plan .working").wait_for()
    tab.field("The study's text").fill(example_text("democracy"))
    assert "Look for" in tab.settle().text(".outline")
    assert tab.text(".answer strong") == "0.128"
