"""What a stored version means. A version never changes, so each is read once."""

import threading
from collections.abc import Mapping
from functools import lru_cache

from flows.base.side_process import LARGE_BYTES, SideProcess
from flows.base.write import release_connection
from flows.language.agents import Agent
from flows.language.bundle import Bundle
from flows.language.documents import Document, Kind, Reading
from flows.language.own_files import with_own_files
from flows.language.plan import Plan
from flows.language.project import File
from flows.language.toml_format.reader import Compilation, read_bundle
from flows.language.yaml_format.reader import read, read_old
from flows.models import DRAFT, Version

_reader = SideProcess()
_one_large_source = threading.Lock()


def read_source(source: str, default_kind: Kind) -> Reading:
    if len(source) <= LARGE_BYTES:
        return read(source, default_kind=default_kind)
    release_connection()
    with _one_large_source:
        return _read_large(source, default_kind)


@lru_cache(maxsize=2)
def _read_large(source: str, default_kind: Kind) -> Reading:
    """Large versions are cached for threads that waited for the same, and for a save, which reads the one before."""
    return _reader.call(read, source, default_kind=default_kind)


def read_files(bundle: Bundle) -> Compilation:
    if not bundle.entry:
        reading, files = with_own_files(read_source(bundle.source, "Flow"), bundle)
        reached = {path: file for each in files for path, file in each.items()}
        return Compilation(reading, Bundle("", reached, source=bundle.source))
    if sum(len(file.content) for path, file in bundle.files.items() if path.endswith(".toml")) <= LARGE_BYTES:
        return read_bundle(bundle)
    release_connection()
    return _reader.call(read_bundle, bundle)


@lru_cache(maxsize=512)
def reading_of(version_id: int) -> Reading:
    if bundle := bundle_of(version_id):
        return read_files(bundle).reading
    source, kind = Version.objects.values_list("source", "definition__kind").get(pk=version_id)
    default_kind: Kind = "Agent" if kind in ("Agent", DRAFT) else "Flow"
    reading = read_source(source, default_kind)
    return reading if reading.valid else read_old(source, default_kind)


def bundle_of(version_id: int) -> Bundle | None:
    """A version's bundle. It is not cached, since it can be large and is seldom needed."""
    found = Version.objects.filter(pk=version_id, bundle__isnull=False).values_list("bundle", "source").first()
    return Bundle.from_data(**found[0], source=found[1]) if found and found[0] else None


def files_of(version_id: int) -> Mapping[str, File]:
    """The version's files: a YAML flow's own, or those with which a TOML flow's working tree starts."""
    return bundle.files if (bundle := bundle_of(version_id)) else {}


def document_of(version_id: int) -> Document:
    return reading_of(version_id).documents[0]


# A step asks for it twenty times.
@lru_cache(maxsize=512)
def plan_of(version_id: int) -> Plan:
    plan = document_of(version_id).compiled
    assert isinstance(plan, Plan)
    return plan


def agent_of(version_id: int) -> Agent:
    agent = document_of(version_id).compiled
    assert isinstance(agent, Agent)
    return agent
