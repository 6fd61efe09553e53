"""The chance of the data on many cases, under a model and its shares."""
