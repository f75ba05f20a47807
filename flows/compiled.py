"""What a stored version means. A version never changes, so each is read once."""

from functools import lru_cache

from flows.models import DRAFT, Version
from flows.spec.agents import Agent
from flows.spec.documents import Document, Reading
from flows.spec.plan import Plan
from flows.spec.yaml_format.reader import read


@lru_cache(maxsize=512)
def reading_of(version_id: int) -> Reading:
    source, kind = Version.objects.values_list("source", "definition__kind").get(pk=version_id)
    return read(source, default_kind="Agent" if kind in ("Agent", DRAFT) else "Flow")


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
