"""The examples that talk to a service run from end to end, on a server, against the pretend shop."""

import httpx
import pytest

from tests.support.client import body_of
from tests.support.flow_builders import http
from tests.support.http_service import http_service
from tests.support.manual import ROOT
from tests.support.runners import Runner
from tests.support.server import Server, sayso
from tests.support.shop import offer_tabulate, pretend_shop

EXAMPLES = ROOT / "examples"


@pytest.fixture(scope="module")
def owner(tmp_path_factory):
    """The one person on a server, whose steps can therefore reach this machine."""
    folder = tmp_path_factory.mktemp("examples")
    with Server(folder, **offer_tabulate(folder / "wheels")) as server:
        yield server.client()


@pytest.fixture(scope="module")
def shop(owner):
    with pretend_shop(**owner.cli_env) as url:
        body_of(owner.put("/vars/SHOP", json={"value": url}))
        yield url


def apply(owner, path):
    done = sayso("apply", "-f", EXAMPLES / path, env=owner.cli_env)
    assert done.returncode == 0, done.stderr


def test_a_refund_is_looked_up_approved_paid_once_and_confirmed_by_its_order(owner, shop):
    body_of(owner.put("/secrets/SHOP_KEY", json={"value": "key-of-the-shop"}))
    apply(owner, "refund.yaml")
    execution = owner.start("refund", order="A-17")
    assert execution.approval()["target"] == "Refund 120.5 euros to Example Ltd?"
    body_of(owner.decide(execution.approval()))
    assert execution.ended()["outputs"] == {"refund": "R-1", "approved_by": "admin"}
    assert owner.start("refund", order="A-17").name == execution.name
    assert httpx.get(f"{shop}/refunds").json() == [{"id": "R-1", "order": "A-17", "amount": 120.5}]


def test_a_python_job_with_a_dependency_fans_out_over_300_items_of_a_large_document(owner, shop):
    apply(owner, "stock-check")
    ended = (execution := owner.start("stock-check")).ended()
    assert ended["outputs"] == {"checked": "15000", "reordered": "300"}
    assert ended["steps"]["sort"]["attempts"][0]["json_bytes"] > 5_000_000
    assert execution.file("orders/P-14950.txt") == "Please send 40 of P-14950.\n"


def test_a_plan_reaches_staging_and_only_on_a_yes_production(owner, shop):
    for name, protection in (("staging", None), ("production", "role:admin")):
        values = {"vars": {"TARGET": f"{shop}/{name}"}, "secrets": {"DEPLOY_KEY": f"key-of-{name}"}}
        body_of(owner.put(f"/environments/{name}", json=values | {"requires_approval_by": protection}))
    apply(owner, "plan-and-apply.yaml")
    execution = owner.start("plan-and-apply", replicas=3)
    request = execution.approval()
    assert [httpx.get(f"{shop}/{name}/settings").json()["replicas"] for name in ("staging", "production")] == [3, 1]
    body_of(owner.decide(request))
    assert execution.ended()["outputs"] == {"production": '{"image":"shop:2.4","replicas":3}'}


def test_the_plan_is_applied_on_a_runner_that_alone_can_reach_production(team, tmp_path):
    """The shop's port is closed to the server's steps, and production's key is only on the runner."""
    admin = team.client(team.owner)
    with pretend_shop() as shop, http_service() as staging:
        staging.replies = [(200, {"image": "shop:2.3", "replicas": 1})]
        ports = {"staging": str(staging.server_port), "production": shop.rpartition(":")[2]}
        near = Runner(admin, tmp_path, SAYSO_LOCAL_PORTS=ports["staging"])
        own = {"SAYSO_LOCAL_PORTS": ports["production"], "DEPLOY_KEY": "key-of-production"}
        far = Runner(admin, tmp_path, "--secret", "DEPLOY_KEY", terms={"requires_approval_by": "role:admin"}, **own)
        values = {"vars": {"TARGET": staging.url}, "secrets": {"DEPLOY_KEY": "key-of-staging"}}
        body_of(admin.put("/environments/staging", json=values | {"runner": near.label}))
        body_of(
            admin.put("/environments/production", json={"vars": {"TARGET": f"{shop}/production"}, "runner": far.label})
        )
        apply(admin, "plan-and-apply.yaml")
        with near, far:
            for elsewhere in ({}, {"runner": near.label}):
                refused = admin.launch(http(f"{shop}/production/settings", **elsewhere)).ended()
                assert "SAYSO_LOCAL_PORTS does not list" in refused["status"]["reason"]
            execution = admin.start("plan-and-apply", replicas=3)
            request = execution.approval()
            assert f"a runner with the label {far.label}" in admin.get(f"/approvals/{request['name']}/briefing").text
            body_of(admin.decide(request))
            ended = execution.ended()
        assert ended["steps"]["production"]["attempts"][0]["runner"] == far.name
        assert httpx.get(f"{shop}/production/settings").json() == {"image": "shop:2.4", "replicas": 3}
