"""Secrets reach steps, and nothing else."""

from tests.support.client import body_of, refusal
from tests.support.flow_builders import agent, approval, call, script
from tests.support.server import unique

SPILL = """
printf %s "${KEY:0:9}"; sleep 0.1; echo "${KEY:9}"
echo "$KEY" | tail -n 1 >&2
echo "first=$(echo "$KEY" | head -n 1)" > "$SAYSO_OUTPUTS"
echo "$KEY" > kept; echo "${#KEY} characters"
"""


def new_secret(admin, value):
    name = unique("KEY").replace("-", "_")
    body_of(admin.put(f"/secrets/{name}", json={"value": value}))
    return name, {"KEY": f"${{{{ secrets.{name} }}}}"}


def test_a_secret_is_masked_in_logs_outputs_and_answers_and_never_stored(server, admin):
    lines = [unique("upper-half"), unique("lower-half")]
    _, env = new_secret(admin, "\n".join(lines))
    execution = admin.launch(
        script("spill", SPILL, {"env": env}),
        script("later", "cat kept; rm kept", needs=["spill"]),
        agent("say", admin.save_agent(unique("leaky"), 'echo "It is $KEY."', env=env)),
    )
    ended = execution.ended()
    assert (execution.log("spill"), execution.log("later")) == ("***\n***\n39 characters\n", "***\n")
    assert (ended["steps"]["spill"]["outputs"], execution.file("say/answer.md")) == ({"first": "***"}, "It is ***.\n")
    for file in (*server.data.glob("sayso.sqlite3*"), *server.data.glob(f"workspaces/*/*/{execution.name}/**/*.*")):
        assert not any(line.encode() in file.read_bytes() for line in lines), file


def test_a_search_of_a_log_confirms_no_guess_at_a_secret(admin):
    value = unique("sesame")
    _, env = new_secret(admin, value)
    execution = admin.launch(script("a", 'echo "key=$KEY"', {"env": env}))
    execution.ended()

    def search(text):
        return body_of(admin.get(f"{execution.path}/steps/a/log-matches", params={"q": text}))

    assert search("key=") == {"total": 1, "items": [{"line": 1, "offset": 0, "excerpt": "key=***"}]}
    assert search(value) == search("key=s") == search("key=x") == {"total": 0, "items": []}


def test_a_child_flow_masks_the_secrets_of_its_caller(admin):
    value = unique("callers")
    _, env = new_secret(admin, value)
    child = admin.save_flow(script("a", f"echo {value}"))
    execution = admin.launch(script("own", "true", {"env": env}), call("sub", child))
    assert (execution.outcome(), execution.child("sub").log("a")) == ("Succeeded", "***\n")


def test_a_missing_secret_is_a_warning_then_a_refusal(admin):
    name, env = new_secret(admin, "short-lived")
    flow = admin.save_flow(approval(), script("use", "touch ran", {"env": env}, needs=["ask"]))
    execution = admin.start(flow)
    body_of(admin.delete(f"/secrets/{name}"))

    assert [found["code"] for found in body_of(admin.get(f"/flows/{flow}"))["diagnostics"]] == ["missing-secret"]
    assert name in refusal(admin.post("/flow-executions", json={"flow": flow}), 422)
    body_of(admin.decide(execution.approval()))
    assert (f"{name} no longer exists" in execution.ended()["status"]["reason"], execution.file("ran")) == (True, None)


def test_another_workspaces_secret_does_not_exist(admin, outsider):
    name, env = new_secret(admin, "ours alone")
    flow = outsider.save_flow(script("use", "true", {"env": env}))
    assert name in refusal(outsider.post("/flow-executions", json={"flow": flow}), 422)
