from tests.support.client import body_of, refusal
from tests.support.flow_builders import approval, flow_source, script
from tests.support.server import sayso

ASK = approval(approvers=["role:admin"])
DEPLOY = script("deploy", template={"env": {"KEY": "${{ secrets.PROD }}"}}, needs=["ask"])
LOST = "`deploy` can now start without the approval `ask`: no `needs` lead there any more."


def test_a_weaker_version_is_named_before_saving_on_applying_and_in_the_audit_log(team, tmp_path):
    admin = team.client(team.owner)
    saved = body_of(admin.post("/flows", json={"source": flow_source(ASK, DEPLOY, name="ship")}))
    assert (saved["graph"]["guards"], saved["weakenings"]) == ([{"approvals": ["ask"], "steps": ["deploy"]}], [])

    weaker = flow_source(DEPLOY | {"needs": []}, ASK, name="ship")
    assert body_of(admin.post("/editor/weakenings", json={"source": weaker})) == {"weakenings": [LOST]}
    assert f"warning: {LOST}" in " ".join(sayso("apply", "-f", "-", env=admin.cli_env, stdin=weaker).stderr.split())
    assert team.audit(action="flow.save")[0]["detail"] == {"version": 2, "weakened": LOST}
    assert body_of(admin.post("/flows", json={"source": weaker}))["weakenings"] == []


def test_a_protection_lasts_until_it_is_lifted_and_shows_in_the_editor(team):
    admin = team.client(team.owner)

    def put(**body):
        secret = body_of(admin.put("/secrets/PROD", json=body))
        return secret["requires_approval_by"], secret["flows"]

    def problems():
        source = flow_source(DEPLOY | {"needs": []}, ASK, name="ship")
        found = body_of(admin.post("/editor/analyze", json={"source": source}))["diagnostics"]
        return [(each["severity"], each["step"], each["path"]) for each in found]

    assert "needs a `value`" in refusal(admin.put("/secrets/PROD", json={"flows": ["ship"]}), 422)
    for wrong in ({"requires_approval_by": "admin"}, {"flows": ["No name"]}):
        refusal(admin.put("/secrets/PROD", json={"value": "one"} | wrong), 422)
    assert put(value="one", requires_approval_by="role:admin", flows=["ship"]) == ("role:admin", ["ship"])
    assert put(value="two") == ("role:admin", ["ship"])
    assert problems() == [("error", "deploy", ["template", "env", "KEY"])]
    assert put(requires_approval_by=None) == (None, ["ship"])
    assert problems() == []
    assert put(flows=None) == (None, None)
