"""`sayso schema`: the JSON Schema of flows and agents."""

import json

import typer

from flows.spec.yaml_format.json_schema import json_schema


def schema() -> None:
    """Print a JSON Schema of flow and agent files, for completion in your own editor."""
    typer.echo(json.dumps(json_schema(), indent=2))
