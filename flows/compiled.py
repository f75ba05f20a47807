"""What a stored version means. A version never changes, so each is read once."""

from collections.abc import Mapping
from functools import lru_cache

from flows.models import DRAFT, Version
from flows.spec.agents import Agent
from flows.spec.documents import Document, Reading
from flows.spec.plan import Plan
from flows.spec.toml_format.bundle import Bundle
from flows.spec.toml_format.project import File
from flows.spec.toml_format.reader import read_bundle
from flows.spec.yaml_format.reader import read


@lru_cache(maxsize=512)
def reading_of(version_id: int) -> Reading:
    if bundle := bundle_of(version_id):
        return read_bundle(bundle).reading
    source, kind = Version.objects.values_list("source", "definition__kind").get(pk=version_id)
    return read(source, default_kind="Agent" if kind in ("Agent", DRAFT) else "Flow")


def bundle_of(version_id: int) -> Bundle | None:
    """Not cached, since it can be large and is seldom needed."""
    data = Version.objects.values_list("bundle", flat=True).get(pk=version_id)
    return Bundle.from_data(**data) if data else None


def files_of(version_id: int) -> Mapping[str, File]:
    """Those that the working tree starts with."""
    return bundle.files if (bundle := bundle_of(version_id)) else {}


def document_of(version_id: int) -> Document:
    return reading_of(version_id).documents[0]


def plan_of(version_id: int) -> Plan:
    plan = document_of(version_id).compiled
    assert isinstance(plan, Plan)
    return plan


def agent_of(version_id: int) -> Agent:
    agent = document_of(version_id).compiled
    assert isinstance(agent, Agent)
    return agent
