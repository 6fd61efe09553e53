"""The workbench: from an edit to the new ranking on screen. It needs Chromium, and npm."""

from collections.abc import Iterator
from functools import partial
from itertools import count
from pathlib import Path

from benchmarks.theories import fresh_study
from benchmarks.timing import Job
from dsep.app.site import build_site
from tests.app.driving import Tab, hosting, serving, visiting
from tests.browser import chromium

SIZES = (10, 50, 200)

# Type a cost, and wait for the frame that is drawn once the ranking shows it.
EDIT = """async ([field, cost]) => {
    const shown = new Promise((resolve) => {
        const observer = new MutationObserver(() => {
            if (document.querySelector("[data-clue=N1] .cost")?.textContent !== cost) return;
            observer.disconnect();
            requestAnimationFrame(() => setTimeout(resolve));
        });
        observer.observe(document.body, { subtree: true, childList: true, characterData: true });
    });
    const start = performance.now();
    field.value = cost;
    field.dispatchEvent(new Event("input"));
    await shown;
    return (performance.now() - start) / 1000;
}"""

costs = count(10)


def jobs(folder: Path, seed: int) -> Iterator[Job]:
    """There is no peer: dagitty's page ranks nothing. These are elapsed times, in the browser."""
    build_site(folder / "site")
    with (
        chromium() as browser,
        serving(folder / "study.toml") as server,
        hosting(folder / "site") as site,
    ):
        for where, address, target in (("installed", server.address, 100), ("static", site, 300)):
            with visiting(browser) as open_tab:
                tab = open_tab(address)
                for nodes in SIZES:
                    tab.press("Study file")
                    tab.fill("The study's text", fresh_study(folder, nodes, seed).read_text())
                    tab.press("Theory").node("N1").focus()
                    tab.keys("Enter")
                    yield Job(
                        f"edit to ranking, {where}",
                        f"{nodes} nodes",
                        partial(edit, tab),
                        target=f"{target} ms" * (nodes == 50),
                        own_clock=True,
                    )


def edit(tab: Tab) -> float:
    """Seconds from a keystroke in a node's cost to the ranking that has it."""
    field = tab.settle().field("Cost").element_handle()
    return tab.page.evaluate(EDIT, [field, str(next(costs))])
