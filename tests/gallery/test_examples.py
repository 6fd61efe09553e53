"""Each example runs, and what its prose says is true of what it computes."""

import code
import re
import subprocess
import sys
from importlib import import_module
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

from dsep.design import Model
from dsep.design.checks import check_independencies
from dsep.gallery import run
from dsep.gallery.catalogue import EXAMPLES, FOLDER
from dsep.gallery.figure_7_2 import SHARES
from dsep.gallery.running import Output, bundled
from dsep.gallery.site.readme import readme, save_small
from dsep.gallery.studies import democracy, institutions

WITH_DATA = [name for name, example in EXAMPLES.items() if example.takes_data]


def tables(output):
    return [text for text in output.texts if isinstance(text, pd.DataFrame)]


def p_values(output):
    """The p-value in each panel's title; 0 if it is under 0.01."""
    found = (re.search(r"p ([=<]) (.+)", ax.get_title("left")) for ax in output.figure.axes)
    return [float(each[2]) * (each[1] == "=") for each in found]


def script(name):
    return import_module(f"dsep.gallery.{name}").example


@pytest.mark.parametrize("name", EXAMPLES)
def test_an_example_shows_results_and_a_figure_that_fits(shown, name):
    output = shown(name)
    assert list(output.blocks())
    output.figure.draw_without_rendering()
    drawn, paper = output.figure.get_tightbbox(), output.figure.bbox_inches.padded(0.02)
    assert paper.contains(*drawn.min)
    assert paper.contains(*drawn.max)


def test_every_script_is_listed_and_can_run_as_a_program():
    scripts = {
        file.stem for file in FOLDER.glob("*.py") if "\ndef example(" in file.read_text("utf-8")
    }
    assert scripts == set(EXAMPLES)
    assert all(
        each.source.endswith('"__main__":\n    run(example)\n') for each in EXAMPLES.values()
    )
    assert [f"figure_16_{number}" for number in range(7, 15)] == WITH_DATA


def test_the_readme_is_current_and_its_images_are_small():
    text = (FOLDER / "README.md").read_text("utf-8")
    assert text == readme(), "Run: python -m dsep.gallery.site.readme"
    assert all((FOLDER / link).is_file() for link in re.findall(r"\]\(([^#)]+)\)", text))
    images = list((FOLDER / "images").iterdir())
    assert {image.stem for image in images} == set(EXAMPLES)
    assert sum(image.stat().st_size for image in images) < 1_500_000


def test_a_rendering_is_a_small_png(shown, tmp_path):
    save_small(shown("audit").figure, file := tmp_path / "audit.png")
    assert file.read_bytes().startswith(b"\x89PNG")
    assert 5_000 < file.stat().st_size < 80_000


def test_figure_7_1_has_tiles_whose_areas_are_the_priors(shown):
    output = shown("figure_7_1")
    a, b, c, d = tables(output)[0]["prior"]
    assert (a + b, a / (a + c), a + b + c + d) == pytest.approx((0.2, 5 / 13, 1))
    tiles = [tile for tile in output.figure.axes[0].patches if tile.get_fill()]
    shares = [0.2, 0.2, 0.4, 0.2]
    priors = [m * y / 2 for m in shares for y in shares] * 2
    assert sorted(t.get_width() * t.get_height() for t in tiles) == pytest.approx(sorted(priors))


def test_figure_7_2_follows_the_formulas_of_section_7_3(shown):
    def phis(k, y):
        b = k["01"] * y["01"] / (k["01"] * y["01"] + k["10"] * y["10"])
        seen = y["11"] * (k["01"] + k["11"]) + k["11"] * y["01"]
        return b, seen / (y["11"] + k["00"] * y["10"] + k["11"] * y["01"])

    flat = dict.fromkeys(["00", "10", "01", "11"], 0.25)
    lowers, always = (dict.fromkeys(flat, (1 - SHARES) / 3) | {t: SHARES} for t in ("10", "11"))
    expected = [phis(lowers, flat), phis(always, always)]
    output = shown("figure_7_2")
    drawn = [[line.get_ydata() for line in ax.lines[1:]] for ax in output.figure.axes]
    np.testing.assert_allclose(drawn, expected)
    assert [table["test"][0] for table in tables(output)] == ["hoop", "smoking gun"]


def test_figure_7_3_opens_the_collider(shown):
    assert [each.verdicts["X",] for each in shown("figure_7_3").texts] == ["separated", "connected"]


def test_figure_7_4_has_34_panels(shown):
    texts = [text.get_text() for text in shown("figure_7_4").figure.axes[0].texts]
    assert [text for text in texts if text.startswith("(")] == [f"({n})" for n in range(1, 35)]


def test_figure_7_5_gives_table_7_11(shown):
    exact = [0.2, 0.25, 0.153846, 0.210843, 0.220930]
    assert list(tables(shown("figure_7_5"))[0]["posterior"]) == pytest.approx(exact, abs=1e-6)


def test_figure_16_1_has_the_truth_in_the_weaker_models_interval_alone(shown):
    output = shown("figure_16_1")
    stronger, weaker, tests = output.texts
    for sentence, holds in ((stronger, False), (weaker, True)):
        low, high = map(float, re.search(r"interval (\S+) to (\S+)\)", sentence).groups())
        assert (low < 1 / 3 < high) == holds
    assert output.figure.axes[0].lines[0].get_xdata()[0] == pytest.approx(1 / 3)
    assert [str(each) for each in tests.statements if each.verdict == "failed"] == ["Y _||_ X | M"]


def test_figure_16_2_has_the_reference_values(shown):
    found = tables(shown("figure_16_2"))[0]["p"][:4]
    assert list(found) == pytest.approx([0.255, 0.187, 0.156, 0.141], abs=0.015)


def test_figure_16_3_faults_only_the_stronger_models_correlation(shown):
    assert [p < 0.05 for p in p_values(shown("figure_16_3"))] == [False, True, False, False]


def test_figure_16_4_has_the_stronger_model_underrate_agreeing_cases(shown):
    (comparison,) = shown("figure_16_4").texts
    assert comparison["stronger"].is_clearly_worse
    stronger, weaker = (comparison[name].loo.types for name in ("stronger", "weaker"))
    for one, other in zip(stronger, weaker, strict=True):
        x, _, y = re.findall(r"\d", one.label)
        assert (one.likelihood < other.likelihood) == (x == y)


def test_figure_16_5_has_the_weaker_model_nearer_the_diagonal(shown):
    points = (ax.lines[-1].get_xydata() for ax in shown("figure_16_5").figure.axes)
    stronger, weaker = (abs(np.diff(each)).mean() for each in points)
    assert weaker < stronger / 2


def test_figure_16_6_finds_little_between_the_models(shown):
    (comparison,) = shown("figure_16_6").texts
    assert not any(each.is_clearly_worse for each in comparison.entries)


def test_figure_16_10_differs_only_for_mobilized_cases_of_low_inequality(shown):
    for kind, _, never, seldom in tables(shown("figure_16_10"))[0].to_numpy():
        assert (seldom > never + 1e-9) == ("I=0" in kind and "M=1" in kind)
        assert seldom > never - 1e-9


def test_figures_16_11_and_16_12_find_the_arrow_that_made_the_data(shown):
    assert all("D -> M" in each.repairs for each in shown("figure_16_11").texts[0].statements)
    assert shown("figure_16_12").texts[0]["base"].is_clearly_worse


def test_figure_16_14_learns_nothing_without_the_exclusion_restriction(shown):
    table = tables(shown("figure_16_14"))[0]
    assert np.ptp(table["with M → Y"]) < 0.02 < np.ptp(table["base"])


def test_table_16_2_is_as_printed(shown):
    (swept,) = shown("table_16_2").texts
    assert swept.after["M", 0].round(3).tolist() == [0, 0.068, 0.125, 0.173, 0.214, 0.25]
    assert swept.after["M", 1] == pytest.approx([0.25] * 6)


def test_the_fieldwork_plan_beats_the_best_list(shown):
    assert "Adapting pays" in repr(shown("fieldwork").texts[0])


def test_the_archive_comes_first_only_if_it_is_good(shown):
    archive, election = (line.get_ydata() for line in shown("archive").figure.axes[0].lines)
    assert archive[0] == pytest.approx(0, abs=1e-12)
    assert np.diff(archive > election).sum() == 1


@pytest.mark.parametrize("name", ["direct", "chain", "countries"])
def test_bundled_cases_agree_with_the_process_that_is_said_to_have_made_them(name):
    model, cases = Model.read(bundled(f"{name}.toml")), pd.read_csv(bundled(f"{name}.csv"))
    assert {each.verdict for each in check_independencies(model, cases).statements} == {"passed"}
    for node in model.nodes:
        assert cases[node].mean() == pytest.approx(
            model.query(node).value, abs=1.5 / len(cases) ** 0.5
        )


def test_a_script_runs_by_itself_on_the_users_file(tmp_path):
    (tmp_path / "mine.csv").write_text("country;I;M;P;D\nA;0;1;0;1\nB;0;1;0;1\nC;1;;;0\n")
    command = [sys.executable, "-W", "error::RuntimeWarning", "-m", "dsep.gallery.figure_16_10"]
    out = subprocess.check_output([*command, "mine.csv"], cwd=tmp_path, encoding="utf-8")
    assert re.search(r"I=0, P=0, M=1, D=1 +2 +0.571 +0.661", out)
    assert "simulated" not in out
    assert (tmp_path / "figure_16_10.png").read_bytes().startswith(b"\x89PNG")


def pasted(source, name):
    """Type a script at Python's prompt, line by line, and return the names that it leaves."""

    class Prompt(code.InteractiveConsole):
        def showtraceback(self, *_, **__):
            raise

        showsyntaxerror = showtraceback

    prompt = Prompt({"__name__": name})
    for line in [*source.splitlines(), ""]:
        prompt.push(line)
    return prompt.locals


@pytest.mark.parametrize("name", EXAMPLES)
def test_a_script_means_the_same_at_the_prompt(name):
    example = pasted(EXAMPLES[name].source, "pasted")["example"]
    assert example.__code__.co_names == script(name).__code__.co_names


def with_own_study(folder):
    own = bundled("archive.toml").read_text("utf-8").replace("An election was near", "My own label")
    (folder / "archive.toml").write_text(own)


def test_a_pasted_script_reads_the_study_in_the_working_folder(tmp_path, monkeypatch, capsys):
    with_own_study(tmp_path)
    monkeypatch.chdir(tmp_path)
    assert "My own label" not in repr(next(script("archive")()))
    pasted(EXAMPLES["archive"].source, "__main__")
    assert "My own label" in capsys.readouterr().out
    assert (tmp_path / "example.png").is_file()


def test_a_copied_script_reads_the_study_beside_it(tmp_path):
    (folder := tmp_path / "project").mkdir()
    with_own_study(folder)
    (folder / "mine.py").write_text(EXAMPLES["archive"].source, encoding="utf-8")
    command = [sys.executable, "project/mine.py"]
    assert "My own label" in subprocess.check_output(command, cwd=tmp_path, encoding="utf-8")
    assert (tmp_path / "mine.png").is_file()


def test_a_notebook_shows_the_figure_and_writes_no_file(tmp_path, monkeypatch):
    displayed = []
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "argv", ["ipykernel_launcher.py", "-f", "kernel.json"])
    monkeypatch.setitem(sys.modules, "ipykernel", SimpleNamespace())
    monkeypatch.setitem(sys.modules, "IPython.display", SimpleNamespace(display=displayed.append))
    pasted(EXAMPLES["figure_7_3"].source, "__main__")
    assert displayed[-1]._repr_png_()[0].startswith(b"\x89PNG")
    assert not list(tmp_path.iterdir())


def test_a_script_replaces_no_file_of_the_users(tmp_path, capsys):
    (file := tmp_path / "paper.pdf").write_text("mine")
    with pytest.raises(SystemExit, match="2"):
        run(script("figure_7_3"), ["-o", str(file)])
    assert "--force" in capsys.readouterr().err
    assert file.read_text() == "mine"


def test_the_doubt_figure_shows_no_gap_between_two_symmetric_clues(shown):
    whiskers = shown("doubt").figure.axes[0].collections[0].get_segments()
    (low, high), (other_low, other_high) = (each[:, 0] for each in whiskers[:2])
    assert max(low, other_low) < min(high, other_high)
    assert high - low < 0.04


def test_simulated_cases_are_said_to_be_simulated(tmp_path, capsys):
    run(script("figure_16_10"), ["-o", str(tmp_path / "kinds.svg")])
    assert capsys.readouterr().out.startswith("These cases are simulated.")
    assert "<svg" in (tmp_path / "kinds.svg").read_text("utf-8")


@pytest.mark.parametrize("name", WITH_DATA)
def test_a_missing_file_gives_one_message_and_no_figure(name, tmp_path, capsys):
    with pytest.raises(SystemExit, match="2"):
        run(script(name), [str(tmp_path / "absent.csv"), "-o", str(tmp_path / "figure.png")])
    assert "absent.csv" in capsys.readouterr().err
    assert not list(tmp_path.iterdir())


def test_a_statistic_that_the_users_data_lack_is_marked_so():
    cases = pd.DataFrame({"I": [0, 0, 1, 1], "D": [0, 1, 0, 1], "count": [9, 4, 7, 3]})
    figure = Output.of(script("figure_16_7")(cases)).figure
    titles = [ax.get_title("left") for ax in figure.axes]
    assert [title == "not in these data" for title in titles] == [False, True, False]


def test_the_applications_use_the_books_models(third_party):
    ours = {
        "democracy_restricted": democracy.RESTRICTED,
        "democracy_partial": democracy.PARTLY_RESTRICTED,
        "democracy_free": democracy.UNRESTRICTED,
        "institutions": institutions.BASE,
        "institutions_d_to_m": institutions.MODELS["with D → M"],
    }
    for name, model in ours.items():
        theirs = Model.read(third_party / "fits" / f"{name}.toml")
        assert model.graph == theirs.graph
        for node, own in model.nodes.items():
            assert (own.signs, own.prior_weight) == (
                theirs.node(node).signs,
                theirs.node(node).prior_weight,
            )


def test_the_books_data_give_table_16_4(third_party):
    tests = next(script("figure_16_11")(third_party / "fits" / "institutions.csv"))
    assert [round(each.strata[0].estimate, 3) for each in tests.statements] == [-0.373, 0.241]
