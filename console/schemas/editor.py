"""What the editor asks and is told. Lines and columns count from 1, in code points."""

from typing import Annotated, Any, Literal

from pydantic import Field, StrictInt, StrictStr

from console.schemas.base import Answer, Body
from console.schemas.definitions import BundleBody, Diagnostic, DraftBody, Graph, Span
from flows.language.assistance.spot import OfferKind
from flows.language.editing import operations
from flows.language.yaml_format.shapes import Hint

MAX_EDITS = 200

FieldPath = Annotated[
    list[StrictStr | StrictInt],
    Field(description="Field names and list indexes. It starts at the step or, with no step, at the document."),
]


class _KindBody(Body):
    kind: Literal["Flow", "Agent"] = Field(
        "Flow",
        description="What a document that states no `kind` is. Of several documents, the first of this kind is meant.",
    )


class SourceBody(_KindBody):
    source: str


class AnalyzeBody(_KindBody, DraftBody):
    """Either `source` with any `files`, or for TOML `entry` with `files`."""


class WeakeningsBody(AnalyzeBody):
    against: str = Field("", description="The name of what it would replace, if that is not its own.")


class FieldDiagnostic(Diagnostic):
    step: str | None = Field(description="The id of the step that it concerns.")
    path: list[str | int] | None = Field(
        description="The field that it concerns, which may be missing or unknown: from the step or, with no step, "
        "from the document, as in a `set` edit. Empty for the whole step; null for what is no part of the document."
    )
    missing_name: str | None = Field(description="For `missing-agent` and the like: the name that the workspace lacks.")


class Analysis(Answer):
    name: str | None
    diagnostics: list[FieldDiagnostic]
    graph: Graph | None = Field(description="Null while the text cannot be parsed.")
    metadata: dict[str, Any]
    spec: dict[str, Any] = Field(
        description="As typed, with aliases expanded and no defaults added. Valid numbers and booleans are JSON's own "
        "and `needs` is a list. Wrong values and unknown fields are kept, as text, so expect any shape anywhere."
    )
    editable: bool = Field(
        description="False for TOML and while the text has a syntax error, when every edit is refused."
    )
    reached: list[str] = Field(
        default_factory=list, description="Of the flow's files, those that it uses. Saving keeps only these."
    )
    agent_files: list[str] = Field(
        default_factory=list, description="Of a TOML flow's other files, those that define agents which it names."
    )


class SavedDocument(Answer):
    kind: Literal["Flow", "Agent"]
    name: str
    source: str = Field(description="Its own part of its file, byte for byte.")
    version: int = Field(description="The current version of that name, or 0 if the name is new.")


class Documents(Answer):
    own: SavedDocument
    others: list[SavedDocument] = Field(description="To send as `also` when saving.")


class Weakenings(Answer):
    weakenings: list[str]


class AddStep(Body):
    """The step may be unfinished, but needs an `id` that is valid and new."""

    op: Literal["add_step"]
    step: dict[str, Any]
    after: str | None = Field(None, description="The step that it is written below; the last by default.")

    def operation(self) -> operations.Edit:
        return operations.AddStep(self.step, self.after)


class DuplicateStep(Body):
    """The copy is written below the step, and has the id `to`."""

    op: Literal["duplicate_step"]
    id: str
    to: str

    def operation(self) -> operations.Edit:
        return operations.DuplicateStep(self.id, self.to)


class RemoveStep(Body):
    """Also drops the id from every `needs`."""

    op: Literal["remove_step"]
    id: str
    reconnect: bool = Field(False, description="Whether its dependents inherit its needs.")

    def operation(self) -> operations.Edit:
        return operations.RemoveStep(self.id, self.reconnect)


class RenameStep(Body):
    """Follows every reference, which setting `id` does not."""

    op: Literal["rename_step"]
    id: str
    to: str

    def operation(self) -> operations.Edit:
        return operations.RenameStep(self.id, self.to)


class RenameValue(Body):
    """Renames an input or, with `id`, a field of that approval. Expressions and triggers follow."""

    op: Literal["rename_value"]
    id: str | None = None
    name: str
    to: str

    def operation(self) -> operations.Edit:
        return operations.RenameValue(self.id, self.name, self.to)


class ChangeNeed(Body):
    """After `connect`, `to` needs `from`; after `disconnect` it does not."""

    op: Literal["connect", "disconnect"]
    need: str = Field(alias="from")
    to: str

    def operation(self) -> operations.Edit:
        return (operations.Connect if self.op == "connect" else operations.Disconnect)(self.need, self.to)


class SetValue(Body):
    """Makes missing parents. An index equal to a list's length appends. A whole list or map may be set at once."""

    op: Literal["set"]
    id: str | None = None
    path: FieldPath
    value: Any = Field(description="Null removes the field or the item, and the parents that this leaves empty.")

    def operation(self) -> operations.Edit:
        return operations.SetValue(self.id, tuple(self.path), self.value)


Edit = Annotated[
    AddStep | DuplicateStep | RemoveStep | RenameStep | RenameValue | ChangeNeed | SetValue, Field(discriminator="op")
]


class EditBody(SourceBody, BundleBody):
    """Either `edit` or `edits`."""

    edit: Edit | None = None
    edits: list[Edit] | None = Field(None, max_length=MAX_EDITS, description="Applied in order, all or nothing.")


class Break(Answer):
    """A field that reads a step which is gone, or which its own step no longer waits for."""

    step: str | None = Field(description="Null for one of the flow's outputs.")
    path: FieldPath
    reads: str
    message: str


class LostApprovals(Answer):
    """Steps that no longer wait for approvals which stood before them."""

    steps: list[str]
    approvals: list[str]
    message: str


class Effects(Answer):
    breaks: list[Break]
    lost_approvals: list[LostApprovals]


class Removal(Answer):
    """What removing a step does with and without reconnecting, whichever `reconnect` was sent."""

    without_reconnecting: Effects
    with_reconnecting: Effects | None = Field(description="Null where reconnecting would change nothing.")


class Edited(Analysis):
    source: str
    removal: Removal | None = Field(description="Set if an edit was `remove_step` or `disconnect`.")


class PositionBody(SourceBody):
    line: int = Field(ge=1)
    column: int = Field(ge=1, description="In code points. Column 1 is before the line's first character.")
    paths: list[str] = Field(default_factory=list, description="Of the flow's own files, to offer for `python`.")


class Offer(Answer):
    label: str
    kind: OfferKind
    detail: str = Field(description="A few words to show beside the label.")
    help: str = Field(description="Plain text, with names in backticks.")


class Completion(Offer):
    text: str = Field(description="What to write in the place of the span.")


class Completions(Answer):
    span: Span = Field(description="The whole word at the cursor, dots included. It may be empty.")
    items: list[Completion] = Field(description="All that fits the place. Filter it by what is typed of the word.")


class Help(Offer):
    span: Span


class Hover(Answer):
    hover: Help | None


class FieldBody(SourceBody):
    id: str | None = None
    path: FieldPath


class FieldOffers(Answer):
    keys: list[Offer] = Field(description="For a map: its fields, or the inputs of the child flow.")
    values: list[Offer] = Field(description="For a picker: all that the field or its items may be, set or not.")
    names: list[Offer] = Field(description="What its expressions may read. One that ends in `.` lacks an output key.")


class TextShape(Answer):
    """A template holds `${{ }}`; an expression is a condition, with or without them."""

    type: Literal["text", "template", "expression"]
    hint: Hint | None
    max_bytes: int | None


class NameShape(Answer):
    type: Literal["name"]
    hint: Hint | None
    pattern: str
    rule: str = Field(description="The pattern in words.")


class NumberShape(Answer):
    type: Literal["number"]
    hint: Literal["duration", "bytes"] | None = Field(description="A duration is in seconds.")
    minimum: float
    maximum: float
    whole: bool


class BooleanShape(Answer):
    type: Literal["boolean"]
    only: "ListShape | None" = Field(description="A list that may stand in its place.")


class ChoiceShape(Answer):
    type: Literal["choice"]
    choices: list[str]


class ListShape(Answer):
    type: Literal["list"]
    item: "Shape"
    min_items: int
    max_items: int | None
    lone_item: bool = Field(description="Whether a single value may stand in the place of the list.")


class MapShape(Answer):
    type: Literal["map"]
    hint: Hint | None
    key: "Shape"
    value: "Shape"


class RecordShape(Answer):
    type: Literal["record"]
    fields: list["FormField"]


class EitherShape(Answer):
    """Text, or a record of the `fields`."""

    type: Literal["either"]
    text: TextShape
    fields: list["FormField"]
    labels: list[str] = Field(description="What to call the text, and the record.")


class JsonShape(Answer):
    """Any JSON. It can also be set as one `text` that holds it."""

    type: Literal["json"]
    text: TextShape


class StepShape(Answer):
    """One of the language's `steps`."""

    type: Literal["step"]


Shape = Annotated[
    TextShape
    | NameShape
    | NumberShape
    | BooleanShape
    | ChoiceShape
    | ListShape
    | MapShape
    | RecordShape
    | EitherShape
    | JsonShape
    | StepShape,
    Field(discriminator="type"),
]


class FormField(Answer):
    name: str
    label: str
    help: str
    required: bool
    default: str | bool | int | list[str] | None
    common: bool = Field(description="Whether every kind of step, or of document, has it.")
    shape: Shape


class FormKind(Answer):
    kind: str
    label: str
    help: str
    fields: list[FormField]


class ProjectLayout(Answer):
    """How to pick the files of a TOML flow's project out of a whole repository."""

    kept_folders: list[str] = Field(description="At the project's root. Every file in them is needed.")
    skipped_folders: list[str] = Field(description="At any depth, even in a kept folder.")
    flow_pattern: str = Field(description="A regular expression that a line of a TOML file matches if it is a flow.")
    agent_pattern: str = Field(description="The same for a YAML file that holds an agent. Ignore case.")
    max_bytes: int


class Language(Answer):
    """Fields are in the order in which they are written. `editor/offers` fills the picker that a hint calls for."""

    documents: list[FormKind]
    steps: list[FormKind]
    project: ProjectLayout
