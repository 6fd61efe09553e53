"""Studies that strain figures and pages."""

from functools import cache

from dsep.design import Model, Study

AWKWARD = {
    "X": "</script><script>alert(1)</script>",
    "M": "$5 to $10 \\frac{a}",
    "K": "[a] {{ b }} \"é\" 'ü' &amp;",
    "Y": "<img src=x onerror=alert(1)>",
}
VALUES = ["<b>lo</b>", "$m$", "_très"]


@cache
def awkward():
    """Markup of every kind as labels, values and title; three values, a source and a confound."""
    nodes = {name: {"label": label} for name, label in AWKWARD.items()}
    nodes["K"] |= {"values": VALUES, "source": {"availability": 0.5}, "cost": 0.5}
    model = Model("X -> M -> Y; M -> K; X <-> M", signs="+", nodes=nodes)
    return Study(model, "Y[X=1] > Y[X=0]", "X==1 & Y==1", title="<!-- </title> $x$ & 'é'")


@cache
def wide(causes=12):
    """Many causes with strengths, each a clue."""
    strengths = {f"C{n}": 0.1 + 0.04 * n for n in range(causes)}
    graph = "; ".join(f"{cause} -> Y" for cause in ["X", *strengths])
    nodes = {"Y": {"strengths": {"X": 0.5, **strengths}, "leak": 0.05}}
    return Study(Model(graph, nodes=nodes), "Y[X=1] > Y[X=0]", "X==1 & Y==1")


@cache
def wordy():
    """Labels far longer than any margin, one of them a single word."""
    nodes = {"M": {"label": "Mobilization of the workers " * 7}, "W": {"label": "w" * 90}}
    model = Model("X -> M -> Y <- W; U -> M", signs="+", nodes=nodes).with_node("U", latent=True)
    return Study(model, "Y[X=1] - Y[X=0]", "Y==1")


@cache
def flat():
    """No clue teaches anything."""
    return Study(Model("X -> M -> Y -> K"), "Y[X=1] > Y[X=0]", "X==1 & Y==1")
