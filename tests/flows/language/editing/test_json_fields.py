"""An edit keeps the types in a field that holds any JSON."""

from flows.language.editing.operations import DuplicateStep, RenameStep
from tests.flows.language.editing.diffs import result_of, setting
from tests.flows.language.yaml_format.samples import document_of

SOURCE = """\
metadata: {name: sample}
spec:
  steps:
    - {id: look, kind: http, url: "https://shop.example"}
    - id: pay
      kind: http
      needs: look
      method: POST
      url: https://pay.example
      json:
        a: null
        b: [null, "7", 7.10, "${{ steps.look.json.x }}"]
        c:
"""


def bodies(*edits):
    return [step.program.request.json.source for step in document_of(result_of(SOURCE, *edits)).compiled.steps[1:]]


def test_a_copy_and_a_rename_keep_nulls_and_numbers():
    body = '{"a": null, "b": [null, "7", 7.10, "${{ steps.see.json.x }}"], "c": null}'
    assert bodies(DuplicateStep("pay", "again"), RenameStep("look", "see")) == [body, body]


def test_a_form_sets_it_as_text():
    assert bodies(setting("pay", "json", '{"a": null}')) == ['{"a": null}']
