"""An edit of one step never changes another."""

import pytest

from flows.language.editing.operations import Connect, Disconnect, RemoveStep
from tests.flows.language.editing.diffs import assert_diff, refusal_of, result_of, setting, steps


def test_what_comes_from_a_merge_is_overridden_in_the_step():
    assert_diff(
        """
        | x-base: &base
        |   kind: run
        |   timeout_seconds: 5
        |   description: Shared
        |   template: {script: make, network: false}
        | spec:
        |   steps:
        |     - <<: *base
        |       id: a
        |+      description: null
        |+      timeout_seconds: 9
        |+      template: {script: make all, network: false}
        |     - <<: *base
        |       id: b
        |-      timeout_seconds: 7
        |+      timeout_seconds: null
        """,
        setting("a", "timeout_seconds", 9),
        setting("a", "description", None),
        setting("a", "template.script", "make all"),
        setting("b", "timeout_seconds", None),
    )


def test_an_alias_gives_way_to_a_value_of_its_own():
    assert_diff(
        """
        | spec:
        |   steps:
        |     - id: a
        |     - {id: b, needs: &early [a], retry: &twice {max: 2, backoff_seconds: 1}}
        |     - id: c
        |-      needs: *early
        |-      retry: *twice
        |+      needs: [a, b]
        |+      retry: {<<: *twice, max: 3}
        """,
        Connect("b", "c"),
        setting("c", "retry.max", 3),
    )


@pytest.mark.parametrize(
    ("edit", "reason"),
    [
        (setting("b", "retry.max", 1), "`retry.max` of the step `c`, which shares its text through an alias"),
        (setting("b", "description", "x"), "`description` of the step `d`"),
        (Connect("z", "b"), "of the step `c`"),
        (Disconnect("a", "b"), "an anchor that an alias still uses"),
        (RemoveStep("b"), "an anchor that an alias still uses"),
    ],
)
def test_changing_what_others_repeat_is_refused(edit, reason):
    source = steps(
        "- {id: a}",
        "- {id: z}",
        "- &whole {id: b, needs: &early [a], retry: &twice {max: 2}}",
        "- {id: c, needs: *early, retry: *twice}",
        "- {<<: *whole, id: d}",
    )
    assert reason in refusal_of(source, edit)


def test_a_change_that_every_user_of_an_anchor_is_meant_to_get_is_made_once():
    def flow(*first, needs):
        return steps(
            *first, "- {id: b}", f"- &c {{id: c, needs: &n {needs}}}", "- {id: d, needs: *n}", "- {<<: *c, id: e}"
        )

    assert result_of(flow("- {id: a}", needs="[a, b]"), RemoveStep("a")) == flow(needs="[b]")
