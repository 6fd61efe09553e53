"""Why no clue teaches anything, and what to try."""

from collections.abc import Iterator, Sequence
from textwrap import dedent

from dsep.design.model.beliefs.restrictions import compact_forms
from dsep.design.model.beliefs.signs import allowed
from dsep.design.model.nodes import Node
from dsep.design.query.expressions import deciding_nodes, mentioned, outcomes
from dsep.design.value.case import Case, ModelCase
from dsep.design.value.scores import Score
from dsep.display import Block, Verbatim
from dsep.wording import listing, option


def why_settled(case: Case) -> Iterator[str]:
    """Point out a query that sets a node which is no cause of its outcome."""
    models = case.models
    pairs = {(name, o.node) for one in models for o in outcomes(one.query) for name, _ in o.world}
    for cause, outcome in sorted(pairs)[:10]:
        if not any(cause in one.model.graph.ancestors(outcome) for one in models):
            yield (
                f"No path of arrows leads from {cause} to {outcome}, so {cause} can have no effect "
                "on it. Check the query, and the directions of the arrows."
            )


def way_forward(case: Case, scores: Sequence[Score]) -> Iterator[Block]:
    """What to try when the query is open, and yet every clue is worthless."""
    if len(case.models) == 1:
        uncertain = [clue for score in scores if len(score.findings) > 1 for clue in score.clues]
        yield from _on_beliefs(case.models[0], uncertain)
    if not case.evidence.facts and case.models[0].model.graph.edges:
        yield (
            "Nothing is known about the case yet, and many clues teach only beside the cause "
            'and the outcome. Say what you know, as in given = "X==1 & Y==1".'
        )
    sizes = [len(score.clues) for score in scores if score.verdict != "observed"]
    if len(sizes) > 1 and max(sizes) == 1:
        yield f"Clues that teach nothing alone can teach together: try {option('size', 2)}."


def _on_beliefs(case: ModelCase, uncertain: Sequence[str]) -> Iterator[Block]:
    """The flat beliefs and idle confounds behind the query and the clues that are `uncertain`."""
    model = case.model
    about = frozenset[str]().union(*(mentioned(case.clues[clue].truth) for clue in uncertain))
    involved = deciding_nodes(model.graph, case.query) | model.graph.ancestors(about)
    flat = [node for node in model.nodes.values() if node.name in involved and node.is_flat]
    if flat and uncertain:
        yield (
            f"The beliefs about {listing((node.title for node in flat), limit=5)} are flat: a "
            "negative effect is held to be as likely as a positive one, so each finding tells "
            "as much against the query as for it."
        )
        yield from _ways_to_sign(flat, has_default=model.spec.signs != "?")
    idle = [f"{a} <-> {b}" for a, b in model.idle_confounds if involved.issuperset((a, b))]
    if idle and uncertain:
        yield (
            f"Declaring {listing(idle, limit=5)} changes nothing until you say how the types go "
            "together. Add a `when`, or fit the model to data."
        )


def _ways_to_sign(flat: Sequence[Node], *, has_default: bool) -> Iterator[Block]:
    if wide := next((node for node in flat if not _can_sign_all(node)), None):
        yield (
            f"{wide.title} has too many causes to sign them all. Put any one of these lines in "
            f'the study file, under [nodes."{wide.name}"]:'
        )
        yield Verbatim(dedent(compact_forms(wide.signature)))
        return
    yield 'Sign each arrow "+" or "-" in the study file:'
    signs = ", ".join(f'"{parent}" = "+"' for parent in flat[0].parents)
    yield Verbatim(f'[nodes."{flat[0].name}"]\nsigns = {{ {signs} }}')
    if not has_default:
        signed = option("signs", "+")
        yield f"Or, if no cause ever lowers its effect, pass {signed} or put this at the top:"
        yield Verbatim('signs = "+"')


def _can_sign_all(node: Node) -> bool:
    signs = ("+",) * len(node.parents)
    return allowed(node.signature.shape, node.variable.size, signs).is_countable
