"""The running example of section 16.1: a model that wrongly leaves out a direct effect."""

from dsep.design import Model
from dsep.gallery.studies import FOLDER

MODELS = {"stronger": Model("X -> M -> Y"), "weaker": Model("X -> M -> Y <- X")}

TRUTH = Model.read(FOLDER / "direct.toml")
DATA = FOLDER / "direct.csv"
