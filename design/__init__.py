"""Beliefs, queries, and the choice of clues."""
