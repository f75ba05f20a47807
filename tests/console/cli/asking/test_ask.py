"""`sayso ask` and `sayso login`."""

import signal
import subprocess

import pytest

from tests.support.asking import ending
from tests.support.client import body_of, until
from tests.support.server import SAYSO, Server, clean_environment, refused, sayso


def test_a_form_is_printed_and_a_denial_or_an_expiry_exits_with_1(inbox):
    with inbox.running(SAYSO, "ask", "Where?", "--field", "region=eu, us", "-d", "app=shop") as process:
        request = inbox.answer(fields={"region": "us"})
        code, output, errors = ending(process)
    assert (code, output, request["details"]) == (0, "region=us\n", {"app": "shop"})
    assert f"/inbox/{request['name']}" in errors
    with inbox.running(SAYSO, "ask", "Sure?", "--", "echo", "ran") as process:
        inbox.answer("deny")
        assert ending(process)[:2] == (1, "")
    assert sayso("ask", "Sure?", "--wait", "1", env=inbox.env).returncode == 1


def test_the_command_that_is_shown_is_the_one_that_runs(inbox):
    command = ["sh", "-c", 'cat; echo "$1"; exit 7', "--", "a b; --json"]
    with inbox.running(SAYSO, "ask", "--", *command, stdin="piped\n") as process:
        assert inbox.answer()["details"]["command"] == """sh -c 'cat; echo "$1"; exit 7' -- 'a b; --json'"""
        assert ending(process)[:2] == (7, "piped\na b; --json\n")


def test_a_file_that_changes_while_people_decide_voids_the_yes(inbox, tmp_path):
    (plan := tmp_path / "plan.txt").write_text("one")
    with inbox.running(SAYSO, "ask", "Apply?", "--file", plan, "--", "echo", "ran") as process:
        assert inbox.request()["files"][0]["path"] == "plan.txt"
        plan.write_text("two")
        inbox.answer()
        code, output, errors = ending(process)
    assert (code, output, "has changed" in errors) == (2, "", True)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_interruption_withdraws_the_request(inbox, number):
    with inbox.running(SAYSO, "ask", "Sure?") as process:
        request = inbox.request()
        process.send_signal(number)
        assert ending(process)[0] == 128 + number
    assert inbox.state_of(request) == "Cancelled"


@pytest.mark.parametrize(
    ("arguments", "advice"),
    [
        (["Drop", "the", "table?"], "in quotes"),
        (["Go?", "--", "no-such-program"], "no program"),
        (["Go?", "-d", "command=ls", "--", "true"], "another name"),
        (["Go?", "--key", "k", "--", "true"], "many times"),
        (["Go?"], "sayso login"),
    ],
)
def test_what_cannot_be_asked_exits_with_2(arguments, advice):
    assert advice in refused("ask", *arguments)


def test_a_stored_login_asks_through_a_restart_of_the_server(tmp_path):
    home = {"XDG_CONFIG_HOME": str(tmp_path)}
    with Server(tmp_path) as server:
        token, admin = server.admin("token", server.add_user("viewer"), "--scope", "ask"), server.client()
        assert sayso("login", server.url, stdin="sayso_wrong", env=home).returncode == 2
        assert "can only ask" in sayso("login", server.url, stdin=f"{token}\r\n", env=home).stderr
        with subprocess.Popen([SAYSO, "ask", "Go?"], env=clean_environment(**home)) as process:
            [request] = until(lambda: body_of(admin.get("/approvals"))["items"])
            server.kill()
            server.start()
            body_of(admin.decide(request))
            assert process.wait(60) == 0
    sayso("logout", env=home)
    assert "sayso login" in refused("ask", "Go?", **home)
