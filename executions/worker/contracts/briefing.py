"""What an agent is told after its action's own text: its files, any feedback, and how to return its result."""

from collections.abc import Iterable, Iterator, Mapping

from executions.content.store import Content
from executions.worker.contracts.handover import EXTRAS, FEEDBACK, INPUTS, OUTPUTS, RESULT, SUPPLEMENTAL, Handover
from executions.worker.programs.job import Shared
from flows.language.wording import listed

# The tool through which a model returns its result.
RESULT_TOOL = "final_result"


def shared_for(handover: Handover, *, by_tool: bool = False, problem: str = "") -> Shared:
    """`problem` is what was wrong with the result that a program returned last."""

    def briefing(root: str) -> str:
        sections = [*_about_files(handover, root), _about_result(handover, root, by_tool)]
        return "\n\n".join([*sections, repair_request(problem)] if problem else sections) + "\n"

    return Shared(folder=handover.folder, variables=handover.variables(), names=handover.names(), briefing=briefing)


def repair_request(problem: str) -> str:
    return (
        f"## Your result was not accepted\n\n{problem}\n\n"
        "All that you wrote is still in place. Mend only this, and return the result again."
    )


def _about_files(handover: Handover, root: str) -> Iterator[str]:
    contract = handover.contract
    items: Iterable[str]
    if contract.inputs:
        kinds = {key: content.kind for key, content in handover.inputs.items()}
        items = (_item(f"{root}/{INPUTS}/{each.key}", kinds[each.key], each.description) for each in contract.inputs)
        yield _section("Inputs", "These are read-only.", items)
    if contract.outputs:
        items = (_item(f"{root}/{OUTPUTS}/{each.key}", each.kind, each.description) for each in contract.outputs)
        yield _section(
            "Outputs", "Write each at exactly this path, with no symlinks. Directories exist already.", items
        )
    if handover.supplemental:
        items = _items(f"{root}/{SUPPLEMENTAL}", handover.supplemental)
        yield _section("Supplemental artifacts", "The steps before this one also left these.", items)
    if handover.feedback:
        yield f"## Feedback on your earlier work\n\n{handover.feedback}"
    if handover.sent_back:
        items = _items(f"{root}/{FEEDBACK}", handover.sent_back)
        yield _section("Artifacts that came with the feedback", "The steps that judged your work made these.", items)


def _about_result(handover: Handover, root: str, by_tool: bool) -> str:
    how = f"call `{RESULT_TOOL}` with" if by_tool else f"write to `{root}/{RESULT}` a JSON object with"
    outcomes, target = handover.contract.outcomes, handover.restart_from
    statuses = [
        "`complete` if the work is done",
        *([f"`restart` to have `{target}` do its work again, with your `feedback`"] if target else []),
        "`blocked` if you cannot go on without a person, saying why in `summary`",
    ]
    fields = [
        f"- `status`, which is required: {'; '.join(statuses)}.",
        f"- `outcome`: with `complete`, it must be {listed(outcomes)}."
        if outcomes
        else "- `outcome`: a short verdict, if the task names any. Later steps may depend on it.",
        "- `summary`: what you did or found.",
        "- `feedback`: what must change, if anything. It is passed on word for word.",
        f"- `artifacts`: paths of more evidence to keep, in `{root}/{EXTRAS}` or in the working directory.",
    ]
    return _section("Result", f"When you have finished, {how} these fields, and no others.", fields)


def _section(title: str, lead: str, items: Iterable[str]) -> str:
    return f"## {title}\n\n{lead}\n\n" + "\n".join(items)


def _items(folder: str, given: Mapping[str, Content]) -> Iterator[str]:
    return (_item(f"{folder}/{path}", content.kind) for path, content in given.items())


def _item(path: str, kind: str, description: str = "") -> str:
    return f"- `{path}` ({kind})" + (description and f": {description}")
