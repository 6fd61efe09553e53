"""Graphs as text, as files and as other libraries' objects."""
