"""A study file to fill in, made from a graph and its marks."""

from collections.abc import Iterator
from itertools import product

from dsep.design.model.beliefs.pasting import example_line, section, toml_text
from dsep.design.model.beliefs.types import Signature
from dsep.design.query.grammar import quoted
from dsep.design.query.variables import Variable
from dsep.design.studies.file import FORMAT, graph_text
from dsep.graph import Edge, Graph

BELIEFS = """\
# What could be looked for. The default is every node that is neither latent nor known.
# clues = [{clues}]

# Below, say what you believe as chances: that each node is 1, at each setting of its causes. The
# numbers shown are only examples. Every node is 0 or 1, unless you give it values such as
# ["low", "mid", "high"], and then a chance for each.

# If you know only which way arrows work, give signs instead: "+" if a cause never lowers its
# effect, "-" if it never raises it. With neither, most clues teach nothing. To sign all at once:
# signs = "+\""""

SPELLED_SETTINGS = 8


def template(graph: Graph) -> str:
    """A commented study. The exposure and outcome marks give the query.

    The case starts as the usual one: the exposure, the outcome and any selected nodes are 1.

    >>> text = template(Graph.parse("X [exposure]; Y [outcome]; X -> Y"))
    >>> 'query = "Y[X=1] > Y[X=0]"' in text
    True
    """
    clues = ", ".join(toml_text(node) for node in graph.nodes if node not in graph.latent)
    parts = [
        "# Fill this in, removing the # before each line that you want. Then: dsep rank FILE",
        f'format = {FORMAT}\n# title = "Your question, in words"',
        f"graph = {_lines(graph_text(graph))}",
        "\n".join(_question(graph)),
        BELIEFS.format(clues=clues),
        *("\n".join(_section(graph, node)) for node in graph.nodes),
    ]
    return "\n\n".join(parts) + "\n"


def marked_query(graph: Graph) -> str | dict[str, str] | None:
    """Whether the exposure raises the outcome; named queries, if there are several marks."""
    queries = {f"{x} raises {y}": _effect(x, y) for x, y in _marked_pairs(graph)}
    return queries if len(queries) > 1 else next(iter(queries.values()), None)


def _marked_pairs(graph: Graph) -> list[Edge]:
    return list(product(sorted(graph.exposure), sorted(graph.outcome)))


def _question(graph: Graph) -> Iterator[str]:
    pairs = _marked_pairs(graph)
    cause, outcome = pairs[0] if pairs else (graph.nodes[0], graph.nodes[-1])
    yield "# The question. Y[X=1] stands for what Y would be, were X set to 1."
    if isinstance(queries := marked_query(graph), dict):
        yield from (
            f"query.{toml_text(name)} = {toml_text(query)}" for name, query in queries.items()
        )
    else:
        yield f"{'' if pairs else '# '}query = {toml_text(_effect(cause, outcome))}"
    yield "\n# What is already known. Change this to fit your case."
    present = [*(pairs[0] if pairs else ()), *sorted(graph.selected)]
    known = dict.fromkeys(f"{quoted(node)}==1" for node in present if node not in graph.latent)
    given = " & ".join(known or [f"{quoted(cause)}==1", f"{quoted(outcome)}==1"])
    yield f"{'' if known else '# '}given = {toml_text(given)}"


def _effect(cause: str, outcome: str) -> str:
    return " > ".join(f"{quoted(outcome)}[{quoted(cause)}={level}]" for level in (1, 0))


def _section(graph: Graph, node: str) -> Iterator[str]:
    parents = graph.parents(node)
    signature = Signature(Variable(node), tuple(map(Variable, parents)))
    yield section(node)
    yield f"# {example_line(signature, '+' * len(parents), SPELLED_SETTINGS)}"
    if parents:
        yield "# signs = { " + ", ".join(f'{toml_text(name)} = "+"' for name in parents) + " }"
    yield '# label = ""'
    if node not in graph.latent:
        yield "# cost = 1"


def _lines(text: str) -> str:
    """A TOML string that keeps its lines and needs no escapes, if the names allow."""
    plain = "'''" not in text and text.replace("\n", "").isprintable()
    return f"'''\n{text.strip()}\n'''" if plain else toml_text(text)
