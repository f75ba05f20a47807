"""A prepared query answers as the ORM does."""

from contextlib import nullcontext
from datetime import timedelta, timezone
from itertools import product

import pytest
from django.apps import apps
from django.db import IntegrityError, connection, transaction
from django.test.utils import CaptureQueriesContext

from flows.base import rows
from flows.base.rows import prepared
from flows.workspaces.models import Member, Token, User
from flows.workspaces.tokens import issue_token


@prepared
def members_of(workspace, role):
    return Member.objects.select_related("user").filter(role=role, user__is_active=True, workspace__name=workspace)


def test_each_call_takes_its_own_values_and_reads_afresh(member):
    name = member.workspace.name
    [found] = members_of(name, member.role)
    assert (found, found.user.username, found.user.is_active is True) == (member, "owner", True)
    assert members_of("' OR 1=1 --", member.role) == []
    Member.objects.update(role="viewer")
    assert (members_of(name, member.role), members_of(name, "viewer")) == ([], [member])


@prepared
def tokens_lasting_until(moment):
    return Token.objects.filter(expires_at__gte=moment)


def test_a_time_compares_exactly_in_any_zone(member):
    token, _ = issue_token(member.user, "laptop")
    end = token.expires_at.astimezone(timezone(timedelta(hours=9)))
    assert tokens_lasting_until.first(end) == token
    assert tokens_lasting_until.first(end + timedelta(microseconds=1)) is None


@prepared
def tokens_named(names, user_id, others):
    return Token.objects.filter(name__in=names, user=user_id).exclude(name__in=others).values_list("name")


@pytest.mark.parametrize("kind", [set, frozenset, list, dict.fromkeys])
def test_a_collection_of_any_size_serves_an_in_filter(member, kind):
    for name in "abc":
        issue_token(member.user, name)
    for names, others in product(["", "a", "c", "ab", "abcx"], repeat=2):
        found = tokens_named(kind(names), member.user_id, kind(others))
        assert sorted(found) == [(name,) for name in "abc" if name in names and name not in others]
    assert tokens_named({"a"}, member.user_id + 1, set()) == []


@prepared
def with_delegates(workspace_id):
    return Member.objects.filter(workspace=workspace_id).select_related("user", "delegate__user")


def test_rows_are_equal_to_the_orms_in_every_field_whether_or_not_queries_are_logged(member):
    def fields(row):
        return {name: value for name, value in vars(row).items() if name != "_state"}

    token, _ = issue_token(member.user, "laptop")
    rows.update(Token, {"id": token.pk}, approvers=["user:é", "100%s"])
    for watching in (nullcontext(), CaptureQueriesContext(connection)):
        with watching:
            [found], fetched = with_delegates(member.workspace_id), rows.fetch(Token, token.pk)
        assert (fields(found), fields(found.user)) == (fields(Member.objects.get()), fields(User.objects.get()))
        assert (found.delegate, fields(fetched)) == (None, fields(Token.objects.get()))
    assert len(watching) == 2


@pytest.mark.parametrize("model", apps.get_models(), ids=lambda model: model.__name__)
def test_a_new_row_is_the_one_that_its_model_makes(model, time_machine):
    time_machine.move_to(0, tick=False)
    one, other, expected = vars(rows.new(model)), vars(rows.new(model)), vars(model())
    assert one | {"_state": None} == expected | {"_state": None}
    assert not [name for name, value in one.items() if isinstance(value, dict | list) and value is other[name]]


def test_a_new_row_takes_its_relatives_and_no_unknown_field(member):
    token = rows.new(Token, user=member.user, name="laptop")
    assert (token.user_id, token.user, token.name) == (member.user_id, member.user, "laptop")
    with pytest.raises(AttributeError, match="nmae"):
        rows.new(Token, nmae="laptop")


def test_the_databases_errors_are_djangos(member):
    with pytest.raises(IntegrityError), transaction.atomic():
        rows.insert(Member(workspace=member.workspace, user=member.user, role="viewer"))
