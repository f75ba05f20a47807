"""The chain, and each way of tampering with it."""

from datetime import UTC, datetime

import pytest
from django.db.models import F

from flows.base.errors import ConflictError
from flows.base.write import write
from flows.workspaces import audit
from flows.workspaces.audit import BrokenChainError, verify
from flows.workspaces.models import AuditEntry, AuditHead, Workspace

entries = AuditEntry.objects


@pytest.fixture
def head(db):
    for n in range(1, 6):
        audit.record(None, None, "flow.save", f"flow-{n}", {"note": "naïve", "at": datetime.now(UTC)})
    return verify()


def rechain():
    """What someone who can write the database, and knows the recipe, would do."""
    digest = ""
    for entry in entries.order_by("number"):
        entry.digest = digest = audit.digest_of(entry, digest)
        entry.save()
    AuditHead.objects.update(number=entry.number, digest=digest)


def forge(number):
    entry = AuditEntry(number=number, at=datetime.now(UTC), action="flow.save", subject="forged", detail="{}")
    entry.previous = max(number - 1, 0)
    entry.digest = audit.digest_of(entry, entries.get(number=number - 1).digest if number > 1 else "")
    entry.save()


def test_a_kept_head_holds_as_the_log_grows(head):
    audit.record(None, None, "flow.save", "later")
    assert (head.number, verify(head).number) == (5, 6)


def test_a_change_that_is_rolled_back_leaves_no_gap(head):
    @write()
    def refused():
        audit.record(None, None, "flow.save", "refused")
        raise ConflictError

    with pytest.raises(ConflictError):
        refused()
    assert verify() == head


@pytest.mark.parametrize("field", ["at", "workspace", "actor", "action", "subject", "detail", "digest"])
def test_the_first_altered_entry_is_named(head, field):
    entries.filter(number__in=[2, 4]).update(**{field: datetime.now(UTC) if field == "at" else "other"})
    with pytest.raises(BrokenChainError, match="Entry 2 was altered"):
        verify()


@pytest.mark.parametrize("number", [1, 3, 5])
def test_a_missing_entry_is_named(head, number):
    entries.filter(number=number).delete()
    with pytest.raises(BrokenChainError, match=f"Entry {number} is missing"):
        verify()


@pytest.mark.parametrize("number", [0, 6])
def test_an_entry_inserted_at_either_end_is_named(head, number):
    forge(number)
    with pytest.raises(BrokenChainError, match=f"Entry {number} was inserted"):
        verify()


def test_an_entry_inserted_with_a_fitting_digest_breaks_the_next(head):
    for number in (5, 4, 3):
        entries.filter(number=number).update(number=F("number") + 1)
    forge(3)
    with pytest.raises(BrokenChainError, match=r"Entry 4 .* or the one before it"):
        verify()


def test_the_last_entry_cannot_be_replaced_by_a_fitting_one(head):
    forge(5)
    with pytest.raises(BrokenChainError, match="Entry 5 was altered"):
        verify()


@pytest.mark.parametrize(
    ("tamper", "finding"),
    [
        (lambda: entries.filter(number=2).update(subject="other"), "rewritten"),
        (lambda: entries.filter(number__gt=3).delete(), "Entry 4 is missing"),
    ],
)
def test_only_a_kept_head_reveals_a_rewritten_chain(head, tamper, finding):
    tamper()
    rechain()
    assert verify() != head
    with pytest.raises(BrokenChainError, match=finding):
        verify(head)


def test_text_that_a_database_cannot_hold_leaves_the_chain_whole(member):
    with write():
        audit.record(member.workspace, None, "session.fail", "a\0b\udcff", {"name": "a\0b\udcff"})

    assert AuditEntry.objects.get(number=verify().number).subject == "a\ufffdb\ufffd"


@pytest.fixture
def interleaved(db):
    """Entries 1, 3 and 5 are one workspace's, and 2, 4 and 6 another's."""
    for workspace in [Workspace.objects.create(name=name) for name in "ab"] * 3:
        audit.record(workspace, None, "flow.save", "flow")
    return verify()


@pytest.mark.parametrize("number", [1, 4, 5])
def test_an_entry_that_is_missing_from_one_workspaces_chain_is_named(interleaved, number):
    entries.filter(number=number).delete()
    with pytest.raises(BrokenChainError, match=f"Entry {number} is missing"):
        verify()


def test_one_kept_head_vouches_for_every_workspace(interleaved):
    audit.record(Workspace.objects.get(name="a"), None, "flow.save", "later")
    assert verify(interleaved).number == 7
    entries.filter(workspace="a").delete()
    AuditHead.objects.filter(chain="a").delete()
    with pytest.raises(BrokenChainError, match="rewritten"):
        verify(interleaved)
