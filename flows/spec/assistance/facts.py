"""What the editor's help needs to know beyond the text. Each thing is asked for only where it is of use."""

from collections.abc import Collection, Mapping
from typing import Protocol

from flows.spec.documents import Kind
from flows.spec.plan import Plan


class Facts(Protocol):
    def definitions(self, kind: Kind) -> Collection[str]:
        """The names of the workspace's flows or agents."""

    def plan(self, flow: str, version: int | None) -> Plan | None: ...

    def drives(self) -> Collection[str]: ...

    def models(self) -> Mapping[str, Collection[str]]:
        """Those that are known of each provider."""

    def mcp_servers(self) -> Mapping[str, str]:
        """The description of each, by name."""

    def secrets(self) -> Collection[str]:
        """Their names."""

    def members(self) -> Mapping[str, str]:
        """The role of each, by username."""

    def recent_outputs(self, flow: str) -> Mapping[str, Collection[str]]:
        """The keys that each step gave in the flow's latest executions."""
