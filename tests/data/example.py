"""Makes the bundled example data: `python -m tests.data.example` writes the file anew."""

from dsep.design import Study
from dsep.design.data.examples import FOLDER

CASES = 200
SEED = 12


def democracy_csv():
    """Invented cases, in which mobilization and pressure were sought only where D is 1."""
    truth = (
        Study.example("democracy")
        .model.with_shares("P", {"1": 0.3})
        .with_shares("M", {"01": 0.5, "00": 0.35})
        .with_shares("D", {"D = M": 0.35, "D = M | P": 0.25, "D = 0": 0.2})
    )
    cases = truth.simulate(CASES, seed=SEED)[["I", "M", "P", "D"]].astype("Int64")
    cases.loc[cases.D == 0, ["M", "P"]] = None
    cases.insert(0, "id", [f"case {number}" for number in range(1, CASES + 1)])
    return cases.to_csv(index=False, lineterminator="\n")


if __name__ == "__main__":
    (FOLDER / "democracy.csv").write_text(democracy_csv(), encoding="utf-8", newline="\n")
