"""`sayso report`, `sayso budget` and `sayso channels`."""

import csv
import json

from tests.support.flow_builders import script
from tests.support.server import sayso, unique


def test_a_report_a_budget_and_a_channel_from_the_command_line(server):
    workspace = unique("figures")
    admin = server.client(server.add_user("admin", workspace), workspace)
    env = {"SAYSO_URL": server.url, "SAYSO_TOKEN": admin.token, "SAYSO_WORKSPACE": workspace, "TZ": "Asia/Tokyo"}

    def run(*words, **options):
        done = sayso(*words, env=env, **options)
        assert done.returncode == 0, done.stderr
        return done.stdout

    admin.launch(script("a", "false"), name="sync").ended()
    printed = run("report", "--since", "2h")
    assert ("Asia/Tokyo" in printed, "100.0%" in printed, "Slowest steps" in printed) == (True, True, True)
    total = next(csv.DictReader(run("report", "--flow", "sync", "--csv").splitlines()))
    assert (total["table"], total["failed"], total["since"][-14:]) == ("total", "1", "00:00:00+09:00")

    run("budget", "set", "--usd", "50")
    assert "$50.00" in run("budget", "set", "--tokens", "1000")
    assert "$50.00" not in run("budget", "remove")

    run("channels", "set", "ops", "--url-stdin", "--topic", "budget_warning", stdin="json://127.0.0.1:1")
    run("channels", "set", "ops", "--flow", "sync", "--label", "team=pay")
    [channel] = json.loads(run("channels", "list", "--json"))["items"]
    assert (channel["topics"], channel["flows"], channel["labels"]) == (["budget_warning"], ["sync"], ["team=pay"])
