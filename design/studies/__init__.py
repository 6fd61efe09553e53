"""Studies: a model with a question and a case, in Python and as files."""
