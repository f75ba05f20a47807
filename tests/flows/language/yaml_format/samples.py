"""Small documents, and short ways to read them."""

import json

from flows.language.report import BOM, LINE_END
from flows.language.yaml_format.reader import read

# Every kind of step and every field.
NEWSLETTER = """\
# Goes out on Fridays 📬
apiVersion: anemoi.astralyx/v1
kind: Flow
metadata:
  name: newsletter
  labels: {team: growth}
spec:
  description: Draft, check and send the newsletter.
  drive: mail
  timeout_seconds: 604800
  on_failure: continue
  inputs:
    - {name: topic, description: What to write about, required: true}
    - {name: list, default: staff, choices: [staff, everyone]}
  steps:
    - id: draft
      kind: agent
      agent: writer
      version: 3
      input: |
        Write about ${{ inputs.topic }} 🙂

        Keep it short.
      repeat: {until: steps.draft.outputs.words < 400, max: 4}
    - id: render
      kind: run
      description: Markdown to HTML
      needs: [draft]
      timeout_seconds: 90
      retry: {max: 1, backoff_seconds: 5}
      template:
        image: pandoc/core:3
        command: [pandoc, --standalone]
        args: [/flow/draft/answer.md]
        env: {TITLE: "Café: ${{ inputs.topic }}"}
        network: false
        grace_seconds: 2
        requested_resources: {cpu_cores: 0.5, memory_bytes: 268435456}
        datavolume_refs:
          - {name: brand, mount_path: /mnt//brand/, read_only: true}
    - id: sign-off
      kind: approval
      needs: [render]
      when: inputs.list == 'everyone'
      optional: true
      target: Send ${{ steps.draft.outputs.words }} words?
      approvers: ["role:admin", "user:desk"]
      wait_seconds: 3600
    - {id: slot, kind: wait_event, name: slot-open, needs: [sign-off]}
    - {id: settle, kind: sleep, seconds: 120, needs: [slot]}
    - id: send
      kind: flow
      needs: [settle, render]
      flow: mailer
      inputs: {to: "${{ inputs.list }}"}
  outputs:
    sent: ${{ steps.send.outputs.count }}
"""

PAUSE = {"id": "pause", "kind": "sleep", "seconds": 1}


def flow_json(*steps, name="sample", **spec):
    return json.dumps({"metadata": {"name": name}, "spec": {"steps": steps or [PAUSE], **spec}})


def flow_yaml(steps):
    return "metadata: {name: sample}\nspec:\n  steps:\n" + steps


def document_of(source, **options):
    reading = read(source, **options)
    assert reading.diagnostics == ()
    [document] = reading.documents
    return document


def codes_of(source):
    return [diagnostic.code for diagnostic in read(source).diagnostics]


def offsets_of(source, span):
    line_starts = [int(source.startswith(BOM)), *(line_end.end() for line_end in LINE_END.finditer(source))]
    return line_starts[span.line - 1] + span.column - 1, line_starts[span.end_line - 1] + span.end_column - 1


def text_at(source, span):
    start, end = offsets_of(source, span)
    return source[start:end]


def with_fix(source, fix):
    start, end = offsets_of(source, fix.span)
    return source[:start] + fix.text + source[end:]
