import pytest

from flows.base.errors import ActionError, InvalidError, NotFoundError, TooLargeError
from flows.workspaces.models import AuditEntry, Secret
from flows.workspaces.secrets import MAX_VALUE_BYTES, delete_secret, secret_names, secret_values, set_secret

VALUE = "first line\nzweite Zeile ✓"


def test_a_value_comes_back_only_in_its_own_workspace(member, stranger):
    set_secret(member, "KEY", "replaced")
    set_secret(member, "KEY", VALUE)
    assert secret_values(member.workspace_id, ["KEY", "ABSENT"]) == {"KEY": VALUE}
    assert (secret_values(stranger.workspace_id, ["KEY"]), secret_names(stranger.workspace_id)) == ({}, set())
    assert "first line" not in str([*Secret.objects.values(), *AuditEntry.objects.values()])
    with pytest.raises(NotFoundError):
        delete_secret(stranger, "KEY")
    delete_secret(member, "KEY")
    assert secret_names(member.workspace_id) == set()


def test_another_key_is_named_as_the_cause(member, settings):
    set_secret(member, "KEY", VALUE)
    settings.SECRET_KEY = "another key"
    with pytest.raises(ActionError, match="secret-key"):
        secret_values(member.workspace_id, ["KEY"])


@pytest.mark.parametrize(("name", "value"), [("1ST", "v"), ("A-B", "v"), ("N" * 65, "v"), ("KEY", ""), ("KEY", "a\0b")])
def test_what_no_environment_could_hold_is_refused(member, name, value):
    with pytest.raises(InvalidError):
        set_secret(member, name, value)


def test_the_limit_counts_bytes(member):
    set_secret(member, "KEY", "é" * (MAX_VALUE_BYTES // 2))
    with pytest.raises(TooLargeError):
        set_secret(member, "KEY", "é" * (MAX_VALUE_BYTES // 2) + "e")
