"""The institutions and growth model, and three ways to weaken it (section 16.3).

Data need the columns M (settler mortality), D (distance from the equator), R (rights-protecting
institutions) and Y (growth), each 0 or 1, and blank where unknown. The default cases are simulated
from "countries.toml".
"""

from dsep.design import Model
from dsep.gallery import beside

GRAPH = "M -> R -> Y <- D; R <-> Y"
UNSIGNED = Model(GRAPH, alpha=0.5)
BASE = UNSIGNED.with_signs("R", M="-")

MODELS = {
    "base": BASE,
    "M may raise R": UNSIGNED,
    "with D → M": BASE.replace(graph=f"{GRAPH}; D -> M"),
    "with M → Y": BASE.replace(graph=f"{GRAPH}; M -> Y"),
}
DATA = beside("countries.csv")
