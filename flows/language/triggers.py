"""What starts a flow when no person does."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import ClassVar, Literal

from flows.language.expressions.tree import Condition, Template, names_in

TriggerKind = Literal["schedule", "webhook"]
# Whose way of proving a delivery a webhook expects.
Scheme = Literal["github", "stripe", "slack", "gitlab", "standard-webhooks"]

# These headers authenticate the caller, so no flow gets to store them as an input.
HIDDEN_HEADERS = ("authorization", "proxy-authorization", "cookie", "x-hub-signature", "x-hub-signature-256")
# Hidden only under their own scheme, since flows that were saved before the schemes may read them.
SCHEME_HEADERS = {
    "stripe": ("stripe-signature",),
    "slack": ("x-slack-signature",),
    "gitlab": ("x-gitlab-token", "webhook-signature"),
    "standard-webhooks": ("webhook-signature",),
}


@dataclass(frozen=True, slots=True, kw_only=True)
class Schedule:
    kind: ClassVar[TriggerKind] = "schedule"

    cron: str
    timezone: str = "UTC"
    inputs: Mapping[str, Template] = field(default_factory=dict)

    @property
    def name(self) -> str:
        return " ".join([*self.cron.split(), self.timezone])


@dataclass(frozen=True, slots=True, kw_only=True)
class Webhook:
    kind: ClassVar[TriggerKind] = "webhook"

    name: str
    # The name of the secret with which a caller authenticates.
    secret: str
    verify: Scheme = "github"
    when: Condition | None = None
    inputs: Mapping[str, Template] = field(default_factory=dict)
    # With these two, a delivery sends its body as that event, and starts nothing.
    event: str | None = None
    key: Template | None = None

    def names_read(self) -> Iterator[str]:
        yield from (name.path for name in (names_in(self.when.expression) if self.when else ()))
        yield from (name.path for template in self.inputs.values() for name in template.names())
        if self.key:
            yield from ("body", *(name.path for name in self.key.names()))


Trigger = Schedule | Webhook
