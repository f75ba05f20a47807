"""`sayso schema`: the JSON Schema of flows and agents."""

from console.cli.terminal import show_json
from flows.spec.yaml_format.json_schema import json_schema


def schema() -> None:
    """Print a JSON Schema of flow and agent files, for completion in your own editor."""
    show_json(json_schema())
