"""What a local run needs and was not given. The engine would refuse it too, but with advice meant for a server."""

from collections.abc import Collection, Iterable

from flows.base.errors import CommandError
from flows.language.documents import Document, Reference
from flows.language.environments import qualified, unqualified

# The providers that `adopt_providers` can make. The engine itself names the variable that each lacks.
_PROVIDERS = ("openai", "anthropic")


def check_nothing_is_missing(
    flow: str, documents: Iterable[Document], secrets: Collection[str], variables: Collection[str]
) -> None:
    """Only what the flow reaches counts, since a folder given to `--with` may hold much else."""
    unvisited: dict[tuple[str, str], Document] = {(each.kind, each.metadata["name"]): each for each in documents}
    given = {*unvisited, *(("Secret", name) for name in secrets), *(("Provider", name) for name in _PROVIDERS)}
    given.update(("Variable", unqualified(name)) for name in variables)
    reached = [unvisited.pop(("Flow", flow))]
    for document in reached:
        for reference in document.references:
            key = (reference.kind, reference.name)
            if key in unvisited:
                reached.append(unvisited.pop(key))
            elif key not in given and (need := _need(reference)):
                raise CommandError(f"The {document.kind.lower()} '{document.metadata['name']}' needs {need}")
    uses = (each for document in reached for each in document.references if each.kind == "Variable")
    read = {qualified(environment, use.name) for use in uses for environment in ("", *use.environments)}
    # A misspelt environment would leave its steps with the workspace's value.
    if unread := sorted(set(variables) - read):
        raise CommandError(f"The flow reads no variable {unread[0]}. It reads: {', '.join(sorted(read)) or 'none'}.")


def _need(reference: Reference) -> str | None:
    name = reference.name
    match reference.kind:
        case "Flow" | "Agent":
            return f"the {reference.kind.lower()} '{name}'. Load its file with --with."
        case "Secret":
            return f"the secret {name}. Set that variable, and pass --secret {name}."
        case "Variable":
            return f"the variable {name}. Pass --var {name}=VALUE."
        case "Provider":
            return (
                f"the provider '{name}', and `sayso run` has only {' and '.join(_PROVIDERS)}. "
                "For a server such as Ollama, write the model as openai/MODEL and set OPENAI_BASE_URL."
            )
        case "MCP-server":
            return f"the MCP server '{name}', and `sayso run` has none. Run it on a server."
    return None
