"""Requests in Slack, against a local server that follows Slack's documents."""

import json
from copy import deepcopy
from functools import partial

import pytest
from django.conf import settings

from console.slack import answer_click
from executions.actions.asks import Ask, ask
from executions.actions.channels import set_channel, try_channel
from executions.actions.start import start_execution
from executions.models import Delivery, Vote
from executions.notifications.outbox import Topic
from flows.base.errors import ConflictError, InvalidError
from flows.workspaces.accounts import add_user
from flows.workspaces.contacts import issue_code, link_slack
from flows.workspaces.disabling import disable_user, enable_user
from flows.workspaces.models import AuditEntry
from flows.workspaces.passwords import password_link, redeem_password_link
from flows.workspaces.roles import Role
from flows.workspaces.secrets import set_secret
from flows.workspaces.topics import Medium
from tests.executions.agents.desk import Desk
from tests.executions.by_hand import decide, launch, open_request, save, work_until_idle
from tests.support.client import body_of, refusal, until
from tests.support.cluster import Cluster
from tests.support.flow_builders import approval, script
from tests.support.model_server import calls
from tests.support.server import PASSWORD, Server, sayso
from tests.support.slack_server import CHANNEL, click_on, slack_server
from tests.support.team import Team

PAY = script("pay", "pay --order ${{ inputs.order }}", needs="ask", retry={"max": 1})
ORDER = [{"name": "order", "default": "A-17"}]


def linked(name, role=Role.EDITOR, workspace="default"):
    member = add_user(name, workspace, role, PASSWORD)
    link_slack(f"U{name.upper()}", issue_code(member.user, Medium.SLACK))
    return member


def click(name, post, label="Approve"):
    """What the person is told privately."""
    return answer_click(click_on(f"U{name.upper()}", post, label))


def test_a_request_shows_what_will_run_and_every_copy_is_updated_once_a_click_decides_it(member, slack, send_all):
    linked("approver")
    set_channel(member, "team", f"slack-app://{CHANNEL}", [Topic.APPROVAL_REQUESTED])
    launch(member, approval(), PAY, inputs=ORDER)
    request = open_request()
    send_all()
    [shared], [direct] = slack.to(CHANNEL), slack.to("UAPPROVER")
    for post in (shared, direct):
        assert all(
            words in post.words for words in ("May it run?", "order: A-17", "2 attempts\nScript: pay --order A-17")
        )
        assert post.links == [f"https://sayso.test/w/default/inbox/{request.name}"]
    as_shown = deepcopy(direct)
    assert click("approver", direct) is None
    send_all()
    assert [(post.words.split("\n")[0], post.buttons) for post in slack.posts] == [("Approved by approver", {})] * 2
    assert "already approved" in click("approver", as_shown, "Deny")
    assert json.loads(AuditEntry.objects.get(action="approval.approve", actor="approver").detail)["through"] == "slack"


def test_a_click_is_under_every_rule(member, slack, send_all):
    starter, gone = linked("starter"), linked("gone")
    linked("first"), linked("viewer", Role.VIEWER), linked("barred"), linked("stranger", Role.ADMIN, "other")
    set_channel(member, "team", f"slack-app://{CHANNEL}", list(Topic))
    launch(starter, approval(quorum=2, self_approval=False, exclude=["user:barred"]))
    send_all()
    [post] = slack.to(CHANNEL)
    disable_user(gone.user, by=None)
    enable_user(gone.user, by=None)
    reasons = {
        "nobody": "not linked",
        "gone": "not linked",
        "stranger": "no workspace",
        "viewer": "Only an editor",
        "barred": "excludes you",
        "starter": "someone else must review",
    }
    assert {name: reason in click(name, post) for name, reason in reasons.items()} == dict.fromkeys(reasons, True)
    stale = deepcopy(post)
    stale.buttons["Approve"]["value"] = json.dumps(["default", open_request().name, "sha256:another"])
    assert "digest differs" in click("first", stale)
    assert not Vote.objects.exists()
    assert click("first", post) == "You approved. It needs 1 more."
    assert "already approved" in click("first", post)


@pytest.mark.parametrize(
    ("steps", "reason"),
    [
        ([approval(fields=[{"name": "amount"}])], "form"),
        ([script("a", "touch plan"), approval(needs="a", files=["plan"])], "files"),
        ([approval(target="Long? " * 400)], "too long"),
        ([approval(), *(script(f"s{n}", "x" * 1900, needs="ask") for n in range(7))], "too long"),
        (
            [approval(target="s3cret-value?"), script("a", template={"env": {"K": "${{ secrets.K }}"}}, needs="ask")],
            "secret",
        ),
    ],
)
def test_what_cannot_be_shown_whole_links_to_the_console(member, slack, send_all, steps, reason):
    linked("approver")
    set_secret(member, "K", "s3cret-value")
    launch(member, *steps)
    work_until_idle()
    send_all()
    [post] = slack.posts
    assert (post.buttons, reason in post.words, len(post.links)) == ({}, True, 1)
    assert "s3cret" not in json.dumps(post)


def test_a_request_from_outside_shows_its_details_as_text_and_can_be_denied(member, slack, send_all):
    linked("approver")
    request = ask(member, Ask("<!channel> Run it?", {"command": "rm \u202e*x*"}, {"repo": "shop"}, {}, {}))
    send_all()
    [post] = slack.posts
    assert all(words in post.words for words in ("<!channel> Run it?", "command: rm U+202E*x*", "repo: shop"))
    assert ("<!" in post["text"], "mrkdwn" in json.dumps(post["blocks"])) == (False, False)
    click("approver", post, "Deny")
    assert request.votes.get().decision == "deny"


def test_an_agents_call_is_shown_with_its_arguments(member, model, slack, send_all):
    linked("approver")
    Desk(member, model).run(calls("shell", command="make clean"), tools=["shell"], approve_tools=["shell"])
    send_all()
    [post] = slack.posts
    assert '"command": "make clean"' in post.words
    click("approver", post)
    assert Vote.objects.get().decision == "approve"


def test_a_burst_is_one_list(member, slack, send_all):
    linked("approver")
    flow = save(member, approval())
    for _ in range(4):
        start_execution(member, flow, {})
    send_all()
    [post] = slack.posts
    assert (post["text"], len(post.links), post.buttons) == ("4 requests need your decision", 5, {})


def test_a_request_that_closes_while_it_is_being_posted_is_still_updated(member, slack, send_all, at):
    linked("approver")
    launch(member, approval())
    at("slack: posted", partial(decide, member))
    send_all()
    send_all()
    assert [post.words.split("\n")[0] for post in slack.posts] == ["Approved by owner"]


def test_slacks_pace_is_kept_and_its_refusal_of_the_blocks_gives_a_link(member, slack, send_after, send_all):
    linked("approver")
    launch(member, approval())
    slack.refusals = ["ratelimited", "msg_blocks_too_long"]
    send_all()
    send_after(seconds=44)
    assert (slack.posts, Delivery.objects.get(kind="slack").tries) == ([], 0)
    send_after(seconds=1)
    assert ["too long" in post.words for post in slack.posts] == [True]


def test_a_channel_says_what_slack_lacks(member, slack):
    with pytest.raises(InvalidError, match="channel's ID"):
        set_channel(member, "team", "slack-app://#general", [])
    set_channel(member, "team", "slack-app://C0OTHER", [])
    with pytest.raises(ConflictError, match="Invite the app"):
        try_channel(member, "team")


def test_a_link_is_one_accounts_and_ends_with_a_reset_of_the_password(member):
    user = linked("approver").user
    with pytest.raises(ConflictError, match="linked to approver"):
        link_slack("UAPPROVER", issue_code(member.user, Medium.SLACK))
    with pytest.raises(InvalidError):
        link_slack("UOWNER", issue_code(member.user, Medium.EMAIL, "owner@x.test"))
    unused = issue_code(user, Medium.SLACK)
    redeem_password_link(password_link(user, "").partition("#")[2], "another long password")
    with pytest.raises(InvalidError):
        link_slack("UAPPROVER", unused)
    assert not user.contacts.exists()


def test_a_server_links_an_account_and_takes_its_click_over_the_socket(request, tmp_path):
    start = partial(Cluster, request.getfixturevalue("services")) if settings.CLUSTER else Server
    with slack_server() as slack, start(tmp_path, **slack.env) as server, Team(server) as team:
        approver, starter = team.join("editor"), team.client(team.owner)
        assert "password is wrong" in refusal(approver.post("/account/slack", json={}), 422)
        command = body_of(approver.post("/account/slack", json={"password": PASSWORD}))["command"]
        assert "Settings, Messages" in slack.command("UAPPROVER", "/sayso help")
        assert f"linked to {approver.name}" in slack.command("UAPPROVER", command)
        assert "wrong, used or expired" in slack.command("UOTHER", command)
        execution = starter.launch(approval(), script("pay", needs="ask"))
        slack.ask_to_reconnect()
        [post] = until(lambda: slack.to("UAPPROVER"))
        slack.click("UOTHER", post, "Approve")
        [(told, words)] = until(lambda: slack.private)
        assert (told, "not linked" in words) == ("UOTHER", True)
        slack.click("UAPPROVER", post, "Approve")
        assert execution.ended()["steps"]["ask"]["outputs"]["decided_by"] == approver.name
        until(lambda: not post.buttons, "the update")
        chosen = sayso("messages", "choose", "slack", "reminder", env=team.client(approver).cli_env)
        assert chosen.stdout.splitlines()[2].split() == ["slack", "UAPPROVER", "reminder"]
