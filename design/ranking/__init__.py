"""Ranking clues: `screen` by the graph, `scores` by the beliefs, and the `ranking` that results."""
