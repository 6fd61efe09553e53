"""The running example of section 16.1: a model that wrongly leaves out a direct effect."""

from dsep.design import Model
from dsep.gallery import beside

# The book gives every type a weight of 1.
MODELS = {"stronger": Model("X -> M -> Y", alpha=1), "weaker": Model("X -> M -> Y <- X", alpha=1)}

TRUTH = Model.read(beside("direct.toml"))
DATA = beside("direct.csv")
