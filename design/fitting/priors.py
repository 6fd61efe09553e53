"""The nodes that data can bear on, with their priors; or why they cannot be fitted."""

from dsep.design.arrays import Floats
from dsep.design.data.cases import Cases
from dsep.design.inference.draws import dirichlet
from dsep.design.model.beliefs.base import MAX_DRAWN
from dsep.design.model.causal import CausalModel
from dsep.design.query.expressions import mentioned
from dsep.errors import DsepError, LimitError, at
from dsep.wording import listing


def fitted_nodes(model: CausalModel, cases: Cases) -> list[str]:
    """The nodes whose shares the data can bear on. The others keep their prior."""
    if not (seen := [name for name, gaps in cases.gaps().items() if gaps < cases.total]):
        raise DsepError("The data hold no value of any node, so there is nothing to fit.")
    return model.behind([*seen, *(name for rule in model.censored for name in mentioned(rule))])


def fitted_priors(model: CausalModel, cases: Cases) -> dict[str, Floats]:
    """The Dirichlet weights of those nodes."""
    if model.doubtful:
        raise DsepError(
            "maybe: An arrow is real in every case or in none, so data cannot fit it as a share of "
            "cases. Remove maybe, and fit it with the arrow and without it, as rival theories."
        )
    return {name: _prior(model, name) for name in fitted_nodes(model, cases)}


def _prior(model: CausalModel, name: str) -> Floats:
    if (alpha := dirichlet(model.nodes, name)) is not None:
        _check_order(model, name)
        return alpha
    node = model.nodes[name]
    odd = [each for each in (name, *node.earlier) if model.nodes[each].beliefs.types is None]
    if node.earlier and odd:
        raise LimitError(
            f"{name} cannot be fitted: it is confounded with {listing(node.earlier)}, and the "
            f"beliefs about {odd[0]} are not over listed types. Give them a latent common cause."
        )
    if node.beliefs.types and len(node.beliefs.types) <= MAX_DRAWN:
        raise LimitError(
            f"{name} cannot be fitted: it has too many types for each type of "
            f"{listing(node.earlier)}. Rule some out with signs or keep, or remove a confound."
        )
    raise LimitError(
        f"{name} cannot be fitted: it has over {MAX_DRAWN:,} types, so its shares are held fixed. "
        f"Under [nodes.{name}], rule types out with signs or keep, or use chances or strengths."
    )


def _check_order(model: CausalModel, name: str) -> None:
    """Refuse a table whose rows a fit would keep in order unasked, or would not keep as asked."""
    node = model.nodes[name]
    if node.spec.chances is None or not node.beliefs.open_coupling:
        return
    with at(f"nodes.{name}"):
        if node.beliefs.types is None and node.spec.signs and set(node.signs) != {"?"}:
            raise DsepError(
                "Each row of a table of chances is fitted by itself, so the data could break these "
                "signs. Remove the signs; or keep them, and remove the chances."
            )
        if (
            node.beliefs.types
            and "?" in node.signs
            and not (node.spec.coupling or model.spec.coupling)
        ):
            raise DsepError(
                f"{name} is confounded, so a fit learns the shares of the types that its table "
                'stands for. Say which: coupling = "monotone" keeps its rows in their stated order '
                'whatever the data show, and coupling = "independent" lets the data reverse it.'
            )
