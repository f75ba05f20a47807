import pytest

from flows.language.editing.operations import RenameStep, RenameValue
from tests.flows.language.editing.diffs import refusal_of, result_of, steps

# `@` is the step's id wherever it is a reference.
FLOW = """\
x-shared: &shared
  needs: [@]
  when: steps.@.state == 'steps.scan.state'
metadata: {name: scan}
spec:
  description: steps.scan.state, /flow/scan/
  steps:
    # scan comes first: steps.scan.state
    - {id: @, kind: agent, agent: scan, input: scan, repeat: {until: "${{steps.@.outputs.scan}}", max: 2}}
    - {id: scan-2, kind: wait_event, name: scan, needs: "@"}
    - {<<: *shared, id: one}
    - <<: *shared
      id: two
      kind: run
      template:
        command: /flow/@/run
        args: [-I/flow/@/, /data/flow/scan/, ./flow/scan/, /flow/scan-2/, /flow/scan.log, "/flow/scan${{ 1 }}"]
        env: {scan: "\\t🙂 ${{ steps.@.outputs.a || '/flow/scan/ }}' }} steps.scan.state ${{ steps.scan-2.state }}"}
        script: | # /flow/scan/
          cd /flow/@
          echo ${{ steps.@.outputs.a == }} ${{ inputs.steps.scan }} ${{ steps.@.state
    - {id: ask, kind: approval, restart_from: @, files: [@/a.md, ./@/b, /flow/@/c, scan, old/scan/d]}
    - {id: listed, kind: flow, for_each: "${{ steps.@.outputs.a }}"}
    - {id: filed, kind: flow, for_each: {file: @/list.json}}
    - id: no-kind-yet
      input: >
        Read
        /flow/@/answer.md in /flow/@.
  outputs:
    scan: ${{ steps.@.state }}
---
spec: {steps: [{id: scan}]}
"""


def test_every_reference_follows_and_no_look_alike():
    assert result_of(FLOW.replace("@", "scan"), RenameStep("scan", "inspect")) == FLOW.replace("@", "inspect")


def test_an_id_that_yaml_would_retype_is_quoted():
    result = result_of(steps("- id: a", "- {id: b, needs: [a], when: steps.a.state}"), RenameStep("a", "no"))
    assert result == steps('- id: "no"', '- {id: b, needs: ["no"], when: steps.no.state}')


def test_an_id_is_found_behind_escapes():
    result = result_of('{"spec": {"steps": [{"id": "\\u0061b"}, {"id": "c", "needs": "ab"}]}}', RenameStep("ab", "x"))
    assert result == '{"spec": {"steps": [{"id": "x"}, {"id": "c", "needs": "x"}]}}'


@pytest.mark.parametrize(
    ("other", "to", "reason"),
    [
        ("{id: b}", "b", "There is already a step `b`."),
        ("{id: b}", "B!", "A step id cannot be `B!`."),
        ("{id: b, description: *a}", "c", "`description` of the step `b`, which shares its text"),
        (f"{{id: b, kind: approval, target: {'x' * 20_000}}}", "c", "too long"),
    ],
    ids=["taken", "invalid", "shared", "long"],
)
def test_what_is_refused(other, to, reason):
    assert reason in refusal_of(steps("- id: &a a", f"- {other}"), RenameStep("a", to))


# `@` is the input's name, and `%` that of the approval's field, wherever it is a reference.
VALUES = """\
spec:
  triggers:
    - cron: 0 9 * * *
      inputs:
        @: prod
        env_2: env
  inputs:
    - {name: @, description: inputs.env} # env
    - name: env_2
  concurrency: {key: "${{ inputs.@ }}"}
  steps:
    - id: ask
      kind: approval
      when: inputs.@ == 'inputs.env' || inputs.env_2
      fields: [{name: %}]
    - id: ship
      kind: run
      template:
        script: | # env
          echo inputs.env ${{ inputs.@ }}
          echo ${{ steps.ask.outputs.% }} ${{ inputs.@ }}
    - {id: child, kind: flow, inputs: {env: "${{ inputs.@ }}"}}
"""


def with_values(input="env", field="env"):
    return VALUES.replace("@", input).replace("%", field)


def test_a_renamed_input_or_field_takes_its_references_along():
    assert result_of(with_values(), RenameValue(None, "env", "stage")) == with_values(input="stage")
    assert result_of(with_values(), RenameValue("ask", "env", "stage")) == with_values(field="stage")


@pytest.mark.parametrize(
    ("name", "to", "words"), [("env", "env_2", "Another input"), ("env", "A b", "lowercase"), ("gone", "a", "no one")]
)
def test_an_input_is_not_renamed_to_what_cannot_be(name, to, words):
    assert words in refusal_of(with_values(), RenameValue(None, name, to))
