"""A study file to fill in, made from a graph and its marks, or from a Bayesian network."""

from collections.abc import Iterator
from itertools import product

from dsep.design.model.beliefs.pasting import example_line, section, toml_text
from dsep.design.model.beliefs.types import Signature
from dsep.design.model.causal import CausalModel
from dsep.design.query.grammar import quoted
from dsep.design.query.variables import Variable, spelled
from dsep.design.studies.file import FORMAT, graph_text
from dsep.graph import Edge, Graph

OPENING = f"""\
# Fill this in, removing the # before each line that you want. Then: dsep rank FILE

format = {FORMAT}
# title = "Your question, in words\""""

KNOWN = "# What is already known. Change this to fit your case."

BELIEFS = """\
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
    parts = [
        f"graph = {_lines(graph_text(graph))}",
        "\n".join(_question(graph)),
        _clues(graph),
        BELIEFS,
        *("\n".join([section(n), *_beliefs(graph, n), *_details(graph, n)]) for n in graph.nodes),
    ]
    return "\n\n".join([OPENING, *parts]) + "\n"


def network_template(model: CausalModel, path: str) -> str:
    """A commented study of the Bayesian network `model`, which it finds in the file at `path`."""
    graph = model.graph
    first, last = (model.variables[graph.nodes[end]] for end in (0, -1))
    query, given = (f"{quoted(node.name)}=={spelled(node.values[-1])}" for node in (first, last))
    parts = [
        f"# The graph, the values and the chances.\nnetwork_file = {toml_text(path)}",
        f"# The question.\n# query = {toml_text(query)}",
        f"{KNOWN}\n# given = {toml_text(given)}",
        _clues(graph),
        *("\n".join([section(node), *_details(graph, node)]) for node in graph.nodes),
    ]
    return "\n\n".join([OPENING, *parts]) + "\n"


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
    yield f"\n{KNOWN}"
    present = [*(pairs[0] if pairs else ()), *sorted(graph.selected)]
    known = dict.fromkeys(f"{quoted(node)}==1" for node in present if node not in graph.latent)
    given = " & ".join(known or [f"{quoted(cause)}==1", f"{quoted(outcome)}==1"])
    yield f"{'' if known else '# '}given = {toml_text(given)}"


def _effect(cause: str, outcome: str) -> str:
    return " > ".join(f"{quoted(outcome)}[{quoted(cause)}={level}]" for level in (1, 0))


def _clues(graph: Graph) -> str:
    clues = ", ".join(toml_text(node) for node in graph.nodes if node not in graph.latent)
    return (
        "# What could be looked for. The default is every node that is neither latent nor known.\n"
        f"# clues = [{clues}]"
    )


def _beliefs(graph: Graph, node: str) -> Iterator[str]:
    parents = graph.parents(node)
    signature = Signature(Variable(node), tuple(map(Variable, parents)))
    yield f"# {example_line(signature, '+' * len(parents), SPELLED_SETTINGS)}"
    if parents:
        yield "# signs = { " + ", ".join(f'{toml_text(name)} = "+"' for name in parents) + " }"


def _details(graph: Graph, node: str) -> Iterator[str]:
    yield '# label = ""'
    if node not in graph.latent:
        yield "# cost = 1"


def _lines(text: str) -> str:
    """A TOML string that keeps its lines and needs no escapes, if the names allow."""
    plain = "'''" not in text and text.replace("\n", "").isprintable()
    return f"'''\n{text.strip()}\n'''" if plain else toml_text(text)
