from flows.language.editing.draft import Draft
from flows.language.editing.effects import RemovalEffects, removal_of
from flows.language.editing.operations import Connect, Disconnect, RemoveStep, RenameStep

FLOW = Draft("""\
spec:
  steps:
    - {id: plan, kind: agent}
    - {id: budget, kind: approval, needs: [plan]}
    - {id: legal, kind: approval, needs: [budget]}
    - {id: order, kind: agent, needs: [legal], input: "/flow/plan/answer.md ${{ steps.legal.outputs.comment }}"}
    - {id: pay, kind: sleep, needs: [order], when: steps.absent.state}
  outputs:
    by: ${{ steps.legal.outputs.decided_by }} ${{ steps.legal.state }}
""").data


def in_words(effects):
    return [each.message for each in (*effects.breaks, *effects.lost_approvals)]


def test_a_removal_tells_both_outcomes():
    removal = removal_of(FLOW, [RemoveStep("legal")])
    assert in_words(removal.without_reconnecting) == [
        "In its `input`, `order` uses the files of `plan`, which it no longer waits for.",
        "In its `input`, `order` reads `legal`, which is removed.",
        "The flow's `outputs.by` reads `legal`, which is removed.",
        "`order` and `pay` will run without the approvals `budget` and `legal`.",
    ]
    assert in_words(removal.with_reconnecting) == [
        "In its `input`, `order` reads `legal`, which is removed.",
        "The flow's `outputs.by` reads `legal`, which is removed.",
        "`order` and `pay` will run without the approval `legal`.",
    ]
    places = [(each.step, each.path) for each in removal.with_reconnecting.breaks]
    assert places == [("order", ("input",)), (None, ("spec", "outputs", "by"))]


def test_a_disconnection_tells_what_is_no_longer_waited_for():
    removal = removal_of(FLOW, [Disconnect("order", "pay")])
    assert in_words(removal.without_reconnecting) == ["`pay` will run without the approvals `budget` and `legal`."]
    assert removal.with_reconnecting is None


def test_edits_are_judged_together():
    edits = [RenameStep("legal", "law"), Disconnect("order", "pay"), Connect("law", "pay")]
    assert removal_of(FLOW, edits).without_reconnecting == RemovalEffects((), ())


def test_other_edits_remove_nothing():
    assert removal_of(FLOW, [Connect("plan", "pay")]) is None
