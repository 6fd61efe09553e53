"""Commands that need only a graph."""

import typer

commands = typer.Typer()
