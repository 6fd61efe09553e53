"""Every job of the static site, in a process that can import only what that site has."""

import sys

from dsep.app.site import LIBRARIES, PLAIN_LIBRARIES

THEIR_OWN = {
    "annotated_types",
    "pydantic_core",
    "typing_extensions",
    "typing_inspection",
}
ALLOWED = (
    {name.replace("-", "_") for name in LIBRARIES + PLAIN_LIBRARIES} | THEIR_OWN | {"dsep", "tests"}
)

GUIDED = ("advocacy", "rivals")
GRAPHS = ("dag { X -> Y }", "digraph { X -> Y }", "flowchart LR\n X --> Y", "X -> Y")


class Absent:
    @staticmethod
    def find_spec(name, path=None, target=None):
        top = name.partition(".")[0]
        is_compiled_part = top.endswith("__mypyc") or top.startswith("_")
        if not (top in ALLOWED or top in sys.stdlib_module_names or is_compiled_part):
            raise ModuleNotFoundError(name=top)


def main():
    sys.meta_path.insert(0, Absent)
    from tests.app.asking import Refused, ask, edited, outline

    for example in ask("examples"):
        text, shown = example["text"], outline(example["text"])
        for arrow in shown["arrows"][:1]:
            ends = {"cause": arrow["cause"], "effect": arrow["effect"]}
            ask("implied", text=text, node=arrow["effect"], theory=shown["theory"])
            text = edited(text, "add_row", rows="theories")
            text = edited(text, "doubt", **ends, doubtful=True)
        for study in (example["text"], text):
            ask("explain", text=study, clue=ask("rank", text=study)["clues"][0]["name"])
            ask("trace", text=study)
            ask("plan", text=study, terms={"budget": "3"})
            for name in (
                "ranking.csv",
                *["field-guide.html", "report.md"] * (example["name"] in GUIDED),
            ):
                ask("export", text=study, name=name, terms={"budget": "3"})
    for graph in GRAPHS:
        ask("open_text", pasted=graph)
    try:
        ask("export", text=text, name="theory.png", terms={})
    except Refused as refusal:
        print(refusal)


if __name__ == "__main__":
    main()
