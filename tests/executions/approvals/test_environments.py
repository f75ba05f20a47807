import json

import pytest

from executions.actions.backtest import backtest
from executions.actions.control import retry_step
from executions.actions.dependents import broken_by_deleting, broken_by_protecting
from executions.actions.start import start_execution
from executions.approvals.protection import closure
from executions.approvals.upcoming_steps import consequences
from executions.coordinator.jobs import job_for
from executions.files.paths import log_file
from executions.simulation.rehearsal.playing import rehearse
from executions.simulation.rehearsal.reading import case_from
from executions.worker.http.filling import fill_request
from flows.base.errors import ForbiddenError, InvalidError, TooLargeError
from flows.definitions.references import Inventory, diagnose
from flows.definitions.versions import save_version
from flows.language.preview import text_of
from flows.language.yaml_format.reader import read
from flows.protection.claims import Protection
from flows.workspaces.accounts import add_user
from flows.workspaces.environments import delete_environment, set_environment, set_variable, variable_values
from flows.workspaces.models import AuditEntry
from flows.workspaces.roles import Role
from flows.workspaces.secrets import secret_values, set_secret
from tests.executions.by_hand import decide, fresh, launch, open_request, queued, save, work_until_idle
from tests.support.flow_builders import agent, approval, call, compile_flow, flow_source, script

BY_ADMIN = approval(approvers=["role:admin"])
TARGET = {"name": "target", "choices": ["staging", "production"], "required": True}
CHOSEN = "${{ inputs.target }}"


def deploy(id="deploy", **fields):
    text = 'echo "$KEY"; echo "seen=${{ vars.REGION }} ${{ vars.TEAM }} ${KEY%%-*}" >> "$SAYSO_OUTPUTS"'
    return script(id, text, {"env": {"KEY": "${{ secrets.KEY }}"}}, **fields)


def seen(execution, step="deploy"):
    work_until_idle()
    state = fresh(execution).steps[step]
    return state["outputs"]["seen"] if state["state"] == "Succeeded" else state["reason"]


def shown():
    return {detail.label: text_of(detail) for detail in consequences(open_request())[0][-1].details}


@pytest.fixture
def writer(member, settings):
    settings.SANDBOX = "off"
    set_variable(member, "REGION", "local")
    set_variable(member, "TEAM", "core")
    set_secret(member, "KEY", "shared-value")
    set_environment(member, "staging", {"REGION": "us"}, {})
    set_environment(member, "production", {"REGION": "eu", "TIER": "gold"}, {"KEY": "prod-value"})
    return add_user("writer", "default", Role.EDITOR)


@pytest.fixture
def protect(member, writer):
    return lambda **terms: set_environment(
        member, "production", {}, {}, **terms or {"requires_approval_by": "role:admin"}
    )


def test_a_step_reads_its_environment_first(writer):
    steps = [
        deploy("a"),
        deploy("b", environment="staging"),
        deploy("c", environment=CHOSEN, when="vars.REGION == 'eu'"),
    ]
    flow = save(writer, *steps, inputs=[TARGET], outputs={"region": "${{ vars.REGION }}"})
    execution = start_execution(writer, flow, {"target": "production"})
    assert [seen(execution, step) for step in "abc"] == ["local core shared", "us core shared", "eu core prod"]
    assert execution.outputs == {"region": "local"}
    assert log_file(execution.attempts.get(step="c")).read_text() == "***\n"


@pytest.mark.parametrize("in_child", [False, True])
def test_the_step_runs_with_the_values_that_the_request_showed(member, writer, in_child):
    if in_child:
        child = save(
            writer, deploy(environment=CHOSEN), inputs=[TARGET], outputs={"seen": "${{ steps.deploy.outputs.seen }}"}
        )
        step = call("deploy", child, inputs={"target": "production"}, needs=["ask"])
    else:
        step = deploy(environment="production", needs=["ask"])
    execution = launch(writer, approval(), step)
    before = shown()
    set_environment(member, "production", {"REGION": "moon", "TEAM": "other"}, {})
    assert shown() == before
    assert before.items() >= {"Environment": "production", "vars.REGION": "eu", "vars.TIER": "gold"}.items()
    assert "seen=eu core" in before["Script"]
    decide(member)
    assert seen(execution) == "eu core prod"


def test_each_item_of_an_http_step_has_the_environments_values_and_typed_inputs(writer):
    request = {
        "url": "https://example.com/${{ item }}",
        "method": "POST",
        "headers": {"Authorization": "Bearer ${{ secrets.KEY }}"},
        "json": {"lines": [{"region": "${{ vars.REGION }}", "n": "${{ inputs.n }}"}]},
    }
    step = {"id": "a", "kind": "http", "environment": "production", "for_each": "[1]"} | request
    launch(writer, step, inputs=[{"name": "n", "type": "integer", "default": 7}])
    job = job_for(queued()[0], "token")
    filled = fill_request(job.program.request, job.scope)
    assert dict(filled.headers)["Authorization"] == "Bearer prod-value"
    assert json.loads(filled.content) == {"lines": [{"region": "eu", "n": 7}]}


def test_a_request_shows_each_environment_that_is_still_possible(writer):
    child = save(writer, deploy(environment=CHOSEN), inputs=[TARGET])
    ask = approval(fields=[TARGET])
    launch(writer, ask, call("go", child, inputs={"target": "${{ steps.ask.outputs.target }}"}, needs=["ask"]))
    details = shown()
    assert (details["Environment"], details["vars.REGION in staging"]) == ("<staging or production>", "us")
    assert "seen=<vars.REGION>" in details["Script"]


@pytest.mark.parametrize("environment", ["production", CHOSEN])
def test_saving_refuses_an_unguarded_use_even_with_no_secret(writer, protect, environment):
    protect()
    with pytest.raises(InvalidError) as refused:
        save(writer, script("a", environment=environment), inputs=[TARGET])
    [found] = refused.value.diagnostics
    assert "uses the environment `production`, which takes an approval by `role:admin`" in found.message


def test_a_protected_environment_is_released_behind_an_approval_and_closes_the_files(member, writer, protect):
    protect()
    set_environment(member, "production", {}, {"KEY": "next-value"})
    execution = launch(writer, BY_ADMIN, deploy(environment="production", needs=["ask"]))
    decide(member)
    assert seen(execution) == "eu core next"
    delete_environment(member, "production")
    set_environment(member, "production", {}, {}, requires_approval_by=None)
    assert "production/KEY" in closure(execution)


def test_the_workspaces_protected_secret_is_not_had_through_an_environment(member, writer):
    set_secret(member, "KEY", None, requires_approval_by="role:admin")
    with pytest.raises(InvalidError):
        save(writer, deploy(environment="staging"))
    execution = launch(writer, deploy(environment="production"))
    assert (seen(execution), closure(execution)) == ("eu core prod", None)


def test_flows_keeps_it_for_an_admins_versions(member, writer, protect):
    protect(flows=["ship"])
    for saver, name in ((writer, "ship"), (member, "other")):
        with pytest.raises(InvalidError):
            save(saver, script("a", environment="production"), name=name)
    assert seen(launch(member, deploy(environment="production"), name="ship")) == "eu core prod"


def test_a_new_protection_holds_at_once(member, writer, protect):
    execution = launch(writer, script("deploy", environment="production"), name="ship")
    broken = broken_by_protecting(member.workspace, "production/", Protection("role:admin", None))
    assert ([flow.name for flow in broken.flows], broken.executions) == (["ship"], 1)
    protect()
    assert "The environment `production` takes an approval" in seen(execution)
    with pytest.raises(InvalidError, match="cannot start"):
        start_execution(writer, "ship", {})


def test_a_step_does_not_fall_back_when_its_environment_or_its_secret_has_gone(member, writer):
    first = launch(writer, deploy(environment="production"))
    second = launch(writer, deploy(environment="staging"))
    set_environment(member, "production", {}, {"KEY": None})
    delete_environment(member, "staging")
    assert "production/KEY no longer exists" in seen(first)
    assert "'staging' no longer exists" in seen(second)


def test_an_agent_has_its_steps_environment(member, writer, protect):
    spec = {
        "command": ["sh", "-c", 'echo "seen=${KEY%%-*}" >> "$SAYSO_OUTPUTS"; exit 0'],
        "env": {"KEY": "${{ secrets.KEY }}"},
    }
    save_version(writer, "Agent", json.dumps({"metadata": {"name": "deployer"}, "spec": spec}))
    protect()
    steps = agent("deploy", "deployer", environment="production", needs=["ask"]), script("b", "false", needs=["deploy"])
    execution = launch(writer, BY_ADMIN, *steps, agent("later", "deployer", environment="production", needs=["b"]))
    decide(member)
    assert seen(execution) == "prod"
    with pytest.raises(ForbiddenError, match="protected environment"):
        retry_step(writer, execution.name, "later", "Print the key.")


@pytest.mark.parametrize(
    ("step", "warning", "refusal"),
    [
        (script("a", environment="moon"), "no environment 'moon'", "environments that do not exist: moon"),
        (script("a", "${{ vars.TIER }}"), "no variable TIER in this", "variables that are not set: TIER"),
        (script("a", "${{ vars.TIER }}", environment="staging"), "TIER in the environment", "not set: staging/TIER"),
        (script("a", "true", {"env": {"K": "${{ secrets.NO }}"}}, environment="staging"), "no secret NO", "staging/NO"),
    ],
)
def test_what_is_missing_draws_a_warning_and_refuses_the_start(writer, step, warning, refusal):
    [found] = diagnose(Inventory(writer.workspace), read(flow_source(step)))
    assert warning in found.message
    with pytest.raises(InvalidError, match=refusal):
        launch(writer, step)


def test_only_the_chosen_environment_must_be_complete(writer):
    flow = save(writer, script("a", "${{ vars.TIER }}", environment=CHOSEN), inputs=[TARGET])
    assert start_execution(writer, flow, {"target": "production"}).variables["production/TIER"] == "gold"


def test_deleting_a_variable_breaks_only_the_flows_that_read_it_from_the_workspace(writer):
    save(writer, deploy(environment="staging"), name="own")
    save(writer, deploy(), name="shared")
    assert [flow.name for flow in broken_by_deleting(writer.workspace, "Variable", "REGION").flows] == ["shared"]


def test_a_change_keeps_what_it_leaves_out_and_a_refused_one_keeps_all(member, protect):
    protect()
    changed = set_environment(member, "production", {"TIER": None, "NEW": ""}, {})
    assert (changed.variables, changed.requires_approval_by) == ({"NEW": "", "REGION": "eu"}, "role:admin")
    before = variable_values(member.workspace_id)
    too_many = dict.fromkeys((f"V{n}" for n in range(100)), "")
    for variables, secrets in [({"1x": ""}, {}), ({"A": "x" * 4097}, {}), ({"A": ""}, {"a/b": "x"}), (too_many, {})]:
        with pytest.raises((InvalidError, TooLargeError)):
            set_environment(member, "production", variables, {"KEY": "lost"} | secrets)
    assert variable_values(member.workspace_id) == before
    assert secret_values(member.workspace_id, ["production/KEY"]) == {"production/KEY": "prod-value"}
    assert not AuditEntry.objects.filter(detail__contains="prod-value").exists()


def test_a_backtest_uses_the_recorded_variables_and_guesses_no_other(member, writer):
    seen(launch(writer, deploy(environment="staging"), name="ship"))
    set_environment(member, "staging", {"REGION": "moon"}, {})

    def counts(step):
        result = backtest(writer, "ship", compile_flow(step, name="ship"), 10)
        return result.same, result.unknown

    assert counts(deploy(environment="staging", when="vars.REGION == 'us'")) == (1, 0)
    assert counts(deploy(environment="production")) == (0, 1)


def test_a_case_gives_the_variables():
    plan = compile_flow(deploy(environment=CHOSEN), inputs=[TARGET])
    case = {"inputs": {"target": "production"}, "vars": {"REGION": "us", "production/REGION": "eu", "TEAM": "core"}}
    environment, text, _ = map(text_of, rehearse(plan, case_from(case, plan)).steps["deploy"].attempts[0].details)
    assert (environment, "seen=eu core" in text) == ("production", True)
    with pytest.raises(InvalidError, match="production/TEAM"):
        case_from(case | {"vars": {"REGION": "us"}}, plan)


@pytest.mark.parametrize(
    ("environment", "declared", "advice"),
    [
        ("Production", TARGET, "cannot be called `Production`"),
        (f"eu-{CHOSEN}", TARGET, "must know every environment"),
        (CHOSEN, {"name": "target", "required": True}, "in its `choices`"),
        (CHOSEN, TARGET | {"required": False}, "could be left empty"),
    ],
)
def test_every_environment_that_a_step_can_have_is_known_beforehand(environment, declared, advice):
    [found] = read(flow_source(script("a", environment=environment), inputs=[declared])).diagnostics
    assert (found.severity, advice in found.message) == ("error", True)


def test_the_word_under_a_template_is_still_only_a_warning():
    assert read(flow_source(script("a", "true", {"environment": {"A": "1"}}))).valid
