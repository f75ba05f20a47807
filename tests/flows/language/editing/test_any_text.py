"""Whatever has been typed, the editor answers or refuses with a reason."""

from random import Random

import pytest

from flows.language.assistance.analysis import as_typed, subjects_of
from flows.language.editing.draft import Draft
from flows.language.editing.editor import edited
from flows.language.editing.effects import removal_of
from flows.language.editing.intent import intended
from flows.language.editing.operations import AddStep, Connect, Disconnect, EditError, RemoveStep, RenameStep, SetValue
from tests.flows.language.assistance.asking import completions_at, hover_at
from tests.flows.language.editing.generated import TEXTS
from tests.flows.language.yaml_format.samples import NEWSLETTER

SLIPS = [*"-:,[]{}'\"#|>?\n\t\r ", "", "&a ", "*a", "!!str ", "<<: ", "- ", "? ", "null", "${{", "\u2028", "\n---\n"]
IDS = ["draft", "render", "sign-off", "slot", "send"]
KEYS = ["needs", "input", "retry", "max", "template", "args", "env", "spec", "steps", "inputs", "id", "<<", 0, 1]


def mistyped(random):
    text = NEWSLETTER
    for _ in range(random.randint(1, 2)):
        start = random.choice([offset for offset, char in enumerate(text) if not char.isalnum()]) + random.randint(0, 1)
        end = random.choice([start, start + 1, max(text.find("\n", start), start)])
        text = text[:start] + random.choice(SLIPS) + text[end:]
    return text


def any_edits(random):
    one, other = random.sample(IDS, 2)
    value = random.choice([None, 3, [], {}, [[]], [{"a": ["b"]}], {"max": {}}, *random.sample(TEXTS, 3)])
    path = tuple(random.choices(KEYS, k=random.randint(1, 2)))
    return [
        AddStep({"id": "new", "input": value}, one),
        RemoveStep(one, reconnect=True),
        RenameStep(one, "y"),
        Connect(one, other),
        Disconnect(one, other),
        SetValue(one, path, value),
        SetValue(None, path, value),
    ]


@pytest.mark.parametrize("seed", range(100))
def test_an_edit_is_right_or_refused(seed):
    random = Random(seed)
    draft = Draft(mistyped(random))
    for edit in any_edits(random):
        try:
            result = edited(draft, [edit])
        except EditError:
            continue
        assert result.data == intended(draft.data, edit)
        assert (removal_of(draft.data, [edit]) is not None) == isinstance(edit, RemoveStep | Disconnect)


@pytest.mark.parametrize("seed", range(100))
def test_help_is_given(seed):
    random = Random(seed)
    text = mistyped(random)
    draft, offset = Draft(text), random.randrange(len(text))
    assert len(subjects_of(draft, draft.reading.diagnostics)) == len(draft.reading.diagnostics)
    assert isinstance(as_typed(draft, "spec"), dict)
    marked = f"{text[:offset]}‸{text[offset:]}"
    found = hover_at(marked)
    assert found is None or found.span == completions_at(marked).span
