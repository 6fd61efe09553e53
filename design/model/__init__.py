"""A model as plain data: its keys, nodes, kinds of belief and clues."""
