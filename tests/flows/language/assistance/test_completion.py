import pytest

from flows.language.assistance.completion import offers_for_field
from flows.language.editing.draft import Draft
from flows.language.expressions.functions import FUNCTIONS
from tests.flows.language.assistance.asking import Workspace, completions_at, hover_at, labels_at
from tests.flows.language.yaml_format.samples import NEWSLETTER, offsets_of, text_at


def flow(*lines):
    """With these lines in the step `here`."""
    return (
        "metadata: {name: digest}\n"
        "spec:\n"
        "  inputs: [{name: topic, description: What it is about}]\n"
        "  steps:\n"
        "    - {id: draft, kind: agent, description: 🙂}\n"
        "    - {id: send, kind: flow, flow: mailer, needs: draft}\n"
        "    - {id: ask, kind: approval, needs: [send]}\n"
        "    - {id: aside, kind: run}\n"
        "    - id: here\n" + "".join(f"      {line}\n" for line in lines) + '    - {id: later, needs: ["here"]}\n'
    )


def accepted(text, label):
    found, source = completions_at(text), text.replace("‸", "")
    start, end = offsets_of(source, found.span)
    return source[:start] + next(item.text for item in found.items if item.offer.label == label) + source[end:]


@pytest.mark.parametrize("line", ["‸", "sec‸", "sec‸: 1", "‸ # soon", '"sec‸"'])
def test_fields_are_those_of_the_kind_that_are_not_there_yet(line):
    labels = set(labels_at(flow("kind: sleep", "when:", line)))
    assert {"seconds", "needs"} <= labels
    assert not {"id", "kind", "when", "template"} & labels


@pytest.mark.parametrize(
    ("text", "labels"),
    [
        (flow("retry:", "  ‸"), ["max", "backoff_seconds"]),
        (flow("retry:", "  ‸", "  max: 1"), ["backoff_seconds"]),
        (flow("retry: {max: 1, ‸"), ["backoff_seconds"]),
        (flow("retry: {b‸, max: 1}"), ["backoff_seconds"]),
        (flow("retry: ‸"), []),
        (flow("kind: flow", "flow: mailer", "inputs:", "  cc: x", "  ‸"), ["to"]),
        (flow("kind: flow", "flow: mailer", "version: 9", "inputs: {‸}"), []),
        (flow("kind: ‸"), ["agent", "run", "http", "approval", "wait_event", "sleep", "flow"]),
        (flow("kind: approval", "optional: ‸"), ["true", "false"]),
        (flow("needs: ‸"), ["draft", "send", "ask", "aside"]),
        (flow("needs: [send, ‸"), ["draft", "ask", "aside"]),
        (flow("needs:", "- ask", "- ‸"), ["draft", "send", "aside"]),
        (flow("kind: agent", "agent: w‸"), ["writer"]),
        (flow("kind: flow", "flow: '‸"), ["mailer"]),
        (
            flow("kind: approval", 'approvers: ["role:admin", "‸'),
            ["role:editor", "role:viewer", "group:sre", "user:desk"],
        ),
        (flow("kind: approval", "escalate:", "  - {‸}"), ["after_seconds", "to"]),
        (flow("description: ‸"), []),
        (flow("# kind: ‸"), []),
        (flow("when", "b: 'c' d", "retry: {‸}", "- e"), ["max", "backoff_seconds"]),
        ("spec:\n  drive: ‸", ["shared"]),
        ("‸", ["apiVersion", "kind", "metadata", "spec"]),
        ("spec: [\n---\nmetadata:\n  name: a\n  ‸\n", ["labels"]),
        ('{\n\t"metadata": {\n\t\t"‸"\n\t\t"name": "a"\n\t}\n}', ["labels"]),
        ("\0‸", []),
    ],
)
def test_what_is_offered(text, labels):
    assert labels_at(text) == labels
    assert labels_at("\ufeff" + text.replace("\n", "\r\n")) == labels


def test_a_new_step_starts_with_what_every_step_has():
    assert labels_at("spec:\n  steps:\n    - ‸")[:2] == ["id", "kind"]


@pytest.mark.parametrize(
    "lines",
    [
        ["when: ‸"],
        ["when: inputs.topic == 'a' && steps.‸"],
        ["when: ${{ ‸ }}"],
        ["target: 🙂 ${{ 1 }} ${{ steps.‸"],
        ['target: "Go ${{ steps.‸'],
        ["template:", '  env: {A: "${{ st‸'],
        ["template:", "  script: |", '    echo "it\'s"', "    echo ${{‸", "    echo done"],
    ],
)
def test_an_expression_is_offered_the_names_in_scope(lines):
    labels = labels_at(flow("needs: [send]", *lines))
    assert [label for label in labels if label.startswith(("inputs.", "steps."))] == [
        "inputs.topic",
        "steps.draft.outputs.words",
        "steps.draft.outputs.",
        "steps.draft.json.",
        "steps.draft.state",
        "steps.draft.reason",
        "steps.send.outputs.sent",
        "steps.send.state",
        "steps.send.reason",
    ]
    assert {"execution.name", "execution.url", "execution.started_by", "execution.failure"} <= set(labels)


@pytest.mark.parametrize("line", ["target: steps.‸", "target: ${{ 1 }} ‸", "when: a == 'st‸'", "description: ${{ ‸"])
def test_text_is_offered_no_names(line):
    assert labels_at(flow(line)) == []


def test_only_until_reads_its_own_step_and_only_the_outputs_read_all():
    assert "steps.here.state" in labels_at(flow("repeat: {until: ‸}"))
    assert "steps.here.state" not in labels_at(flow("when: ‸"))
    assert {"steps.later.state", "steps.ask.outputs.decided_by"} <= set(labels_at(flow() + "  outputs:\n    a: ${{ ‸"))


def test_secrets_are_for_variables_and_are_all_that_an_agent_reads():
    assert "secrets.TOKEN" in labels_at(flow("template:", "  env:", "    A: ${{ ‸"))
    assert "secrets.TOKEN" not in labels_at(flow("template:", "  script: ${{ ‸"))
    assert labels_at("kind: Agent\nspec:\n  env:\n    A: ${{ ‸") == ["secrets.TOKEN", *FUNCTIONS]


def test_an_approval_gives_the_values_of_its_form():
    lines = "kind: approval", "fields: [{name: amount}]", "repeat: {until: ‸}"
    assert "steps.here.outputs.amount" in labels_at(flow(*lines))


@pytest.mark.parametrize(
    ("typed", "label", "result"),
    [
        ("ne‸", "needs", "needs: "),
        ("ne‸ds: []", "needs", "needs: []"),
        ("target: 🙂 ${{ inputs.t‸x }}!", "inputs.topic", "target: 🙂 ${{ inputs.topic }}!"),
        ("approvers: [role:a‸]", "role:admin", "approvers: [role:admin]"),
        ("approvers: ‸", "user:desk", "approvers: [user:desk]"),
    ],
)
def test_an_offer_replaces_the_whole_word(typed, label, result):
    assert accepted(flow("kind: approval", typed), label) == flow("kind: approval", result)


def test_every_place_of_a_half_typed_file_gets_an_answer_on_its_own_line():
    for offset in range(0, len(NEWSLETTER), 7):
        typed = NEWSLETTER[:offset]
        span = completions_at(f"{typed}‸").span
        assert (span.line, span.end_line) == (typed.count("\n") + 1,) * 2


@pytest.mark.parametrize(
    ("line", "word", "detail", "help"),
    [
        ("time‸out_seconds: 5", "timeout_seconds", "1 to 2,592,000 seconds", "How long one attempt may take."),
        ("kind: sle‸ep", "sleep", "", "Pauses for a fixed time."),
        ("needs: [‸draft]", "draft", "agent", "🙂"),
        ("when: inputs.to‸pic == 1", "inputs.topic", "input", "What it is about"),
    ],
)
def test_hovering_explains_a_word(line, word, detail, help):
    found = hover_at(flow(line))
    assert text_at(flow(line).replace("‸", ""), found.span) == word
    assert (found.offer.detail, found.offer.help) == (detail, help)


@pytest.mark.parametrize("line", ["un‸known: 1", "# ki‸nd", "description: ki‸nd"])
def test_other_words_have_no_help(line):
    assert hover_at(flow(line)) is None


def test_a_form_gets_the_same_offers_by_step_and_path():
    draft = Draft(flow("kind: flow", "flow: mailer", "needs: [draft]"))
    inputs, needs = (offers_for_field(draft, "here", (name,), Workspace()) for name in ("inputs", "needs"))
    assert [(key.label, key.detail) for key in inputs.keys] == [("to", "required"), ("cc", "optional")]
    assert "steps.draft.outputs.words" in [name.label for name in inputs.names]
    assert ([value.label for value in needs.values], needs.names) == (["draft", "send", "ask", "aside"], ())


def test_only_the_inputs_of_a_fan_out_are_offered_its_item():
    def offered(*lines):
        return labels_at(flow("kind: flow", "flow: mailer", *lines))

    assert "item" in offered("for_each: '[]'", "inputs:", "  to: ${{ ‸")
    assert "item" not in offered("inputs:", "  to: ${{ ‸")
    assert {"inputs.topic", "item"} & set(offered("for_each: ${{ ‸")) == {"inputs.topic"}
    assert offered("for_each: {‸}") == ["file"]


def test_a_key_is_offered_only_what_is_known_while_queued():
    text = flow("kind: sleep") + "  concurrency:\n    key: ${{ ‸\n"
    assert labels_at(text) == ["inputs.topic", "execution.started_by", *FUNCTIONS]


def test_an_environments_values_are_offered_only_in_its_steps():
    reading = "kind: run", "template: {env: {A: '${{ ‸ }}'}}"
    own = {"vars.REGION", "secrets.DEPLOY_KEY"}
    assert own <= set(labels_at(flow("environment: production", *reading)))
    assert own.isdisjoint(labels_at(flow(*reading)))
    assert "production" in labels_at(flow("kind: run", "environment: ‸"))
