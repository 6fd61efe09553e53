"""The site in a browser, and the care that it takes of the folder."""

import re

import pytest

from dsep import DsepError, clue_family
from dsep.gallery.catalogue import EXAMPLES, Example
from dsep.gallery.site import pages
from dsep.gallery.site.folder import publish
from tests.browser import PHONE, chromium, opened, overflow

SETS = {"nothing": (), "X": ("X",), "Y": ("Y",), "X and Y": ("X", "Y")}


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture(scope="module")
def families(tmp_path_factory):
    """A site without its examples, which take long to run."""
    folder = tmp_path_factory.mktemp("families")
    publish(folder, pages.shared_files())
    return folder


def displayed(page):
    script = (
        """all => all.filter(li => getComputedStyle(li).display != "none").map(li => li.value)"""
    )
    numbers = page.eval_on_selector_all("#graphs li", script)
    assert page.inner_text("#count") == f"{len(numbers):,}"
    return numbers


def numbers(family):
    return [member.number for member in family.members()]


def filters(page, clue):
    return page.locator("form details", has_text=f"Filter by {clue}")


def test_each_filter_of_the_one_clue_family_shows_what_python_selects(browser, families):
    family = clue_family(clues=1)
    with opened(browser, families / "one-clue.html") as page:
        assert displayed(page) == list(range(1, 35))
        roles = {role for member in family.members() for role in member.roles}
        assert page.locator("input").count() == len(roles) == 8
        for role in roles:
            page.get_by_label(role, exact=True).check()
            assert displayed(page) == numbers(family.where(role=role))
            page.get_by_label(role, exact=True).uncheck()
        for words, seen in SETS.items():
            for answer, key in (("yes", "informative_given"), ("no", "uninformative_given")):
                page.get_by_label(words, exact=True).select_option(label=answer)
                assert displayed(page) == numbers(family.where(**{key: seen}))
            page.get_by_label(words, exact=True).select_option(label="either way")


def test_filters_on_two_clues_combine_and_clear(browser, families):
    family = clue_family(clues=2).where(role="mediator", uninformative_given=())
    both = family.about("K2").where(role="symptom", informative_given={"X", "Y"})
    with opened(browser, families / "two-clues.html", size=PHONE) as page:
        first, second = filters(page, "K1"), filters(page, "K2")
        first.get_by_label("mediator").check()
        first.get_by_label("nothing").select_option(label="no")
        assert displayed(page) == numbers(family)
        second.locator("summary").click()
        second.get_by_label("symptom").check()
        second.get_by_label("X and Y").select_option(label="yes")
        assert displayed(page) == numbers(both) != []
        assert page.is_hidden("#none")
        first.get_by_label("confounder").check()
        assert displayed(page) == []
        assert page.is_visible("#none")
        page.get_by_role("button", name="Clear").click()
        page.wait_for_selector("#none", state="hidden")
        assert len(displayed(page)) == 1586


def test_the_filters_live_in_the_address(browser, families):
    with opened(browser, families / "two-clues.html") as page:
        filters(page, "K2").locator("summary").click()
        filters(page, "K2").get_by_label("mediator").check()
        filters(page, "K1").get_by_label("nothing").select_option(label="no")
        chosen = displayed(page)
        assert page.url.endswith("two-clues.html?K1=cannot-0&K2=mediator")
        page.reload()
        assert displayed(page) == chosen
        assert filters(page, "K2").get_by_label("mediator").is_checked()
        page.get_by_role("button", name="Clear").click()
        page.wait_for_url("**/two-clues.html")


def test_figure_7_4_opens_larger_and_leads_to_the_filters(browser, families, shown):
    publish(families, pages.example_files("figure_7_4", shown("figure_7_4")))
    with opened(browser, families / "figure_7_4.html") as page:
        on_page = page.locator(".figure img").bounding_box()["width"]
        page.get_by_text("Open at full size").click()
        page.wait_for_url("**/figure_7_4.svg")
        assert (
            page.evaluate("document.documentElement.getBoundingClientRect().width") > 1.5 * on_page
        )
        page.go_back()
        page.get_by_role("link", name="mediators").click()
        page.wait_for_url("**/one-clue.html?K=mediator")
        assert displayed(page) == numbers(clue_family().where(role="mediator"))


def test_the_filters_work_by_keyboard_alone(browser, families):
    with opened(browser, families / "one-clue.html") as page:
        for key in ["Tab", "Enter", "Tab", "Tab", "Space"]:  # skip the links, tick "mediator"
            page.keyboard.press(key)
        for key in [*["Tab"] * 8, "ArrowDown", "ArrowDown"]:  # given nothing: no
            page.keyboard.press(key)
        assert displayed(page) == [20, 21]
        for key in [*["Tab"] * 4, "Enter"]:
            page.keyboard.press(key)
        page.wait_for_function("document.getElementById('count').textContent == '34'")


def test_without_scripts_every_graph_is_shown_and_no_dead_control(browser, families):
    with opened(browser, families / "one-clue.html", scripts=False) as page:
        assert page.locator("#graphs li:visible").count() == 34
        assert page.is_hidden("form")


@pytest.mark.parametrize("clues", [1, 2])
def test_each_card_draws_its_own_graph(clues):
    page = pages.family_page(clues)
    cards = re.findall(r"<li value.*?</li>", page, re.DOTALL)
    for card, graph in zip(cards, clue_family(clues=clues), strict=True):
        assert set(re.findall(r'href="#(\w+)"', card)) == {"nodes", *map("".join, graph.edges)}
    assert set(re.findall(r'href="#(\w+)"', page)) <= set(re.findall(r'id="(\w+)"', page))


def test_every_page_loads_offline_fits_a_phone_and_links_only_to_its_fellows(browser, site):
    files = {file.name for file in site.iterdir()}
    assert {f"{name}.html" for name in EXAMPLES} < files
    with opened(browser, site / "index.html", size=PHONE) as page:
        for file in sorted(site.glob("*.html")):
            page.goto(file.as_uri())
            assert overflow(page) == 0, file.name
            page.evaluate(
                "Promise.all([...document.images].map(i => (i.loading = 'eager', i.decode())))"
            )
            links = page.eval_on_selector_all("a", "all => all.map(a => a.getAttribute('href'))")
            assert {link.partition("?")[0] for link in links} <= {"#main", *files}
            if file.stem in EXAMPLES:  # the script is there as typed, `<-` and all
                assert EXAMPLES[file.stem].source in page.locator("pre code").all_text_contents()


def test_the_command_builds_a_site_and_builds_it_again(cli, tmp_path, monkeypatch, shown):
    output = shown("figure_7_3")
    monkeypatch.setattr(Example, "run", lambda _: output)
    assert cli("gallery", "-o", tmp_path).out == f"Open {tmp_path / 'index.html'} in a browser.\n"
    (tmp_path / "notes.txt").write_text("mine")
    before = {file.name: file.read_bytes() for file in tmp_path.iterdir()}
    assert cli("gallery", "-o", tmp_path).status == 0
    assert {file.name: file.read_bytes() for file in tmp_path.iterdir()} == before


@pytest.mark.parametrize(
    ("name", "target", "message"),
    [
        ("index.html", ".", "holds other files, such as index.html"),
        ("thesis.docx", ".", "holds other files, such as thesis.docx"),
        ("notes", "notes", "is a file"),
        ("notes", "notes/site", "Cannot write to"),
    ],
)
def test_a_place_in_use_is_refused_before_any_work(
    cli, tmp_path, monkeypatch, name, target, message
):
    monkeypatch.delattr(Example, "run")
    (tmp_path / name).write_text("mine")
    run = cli("gallery", "-o", tmp_path / target)
    assert run.status == 2
    assert message in run.err
    assert [(file.name, file.read_text()) for file in tmp_path.iterdir()] == [(name, "mine")]


def test_only_files_that_are_as_they_were_written_are_replaced(tmp_path):
    publish(tmp_path, {"a.html": "old", "b.html": "old b"})
    publish(tmp_path, {"a.html": "new", "b.html": "new b"})
    (tmp_path / "b.html").write_text("edited")
    (tmp_path / "c.html").write_text("mine")
    for name in ("b.html", "c.html"):
        with pytest.raises(DsepError, match=f"{name} is not as the gallery wrote it"):
            publish(tmp_path, {"a.html": "newer", name: "newer"})
    assert [file.read_text() for file in sorted(tmp_path.glob("*.html"))] == [
        "new",
        "edited",
        "mine",
    ]
