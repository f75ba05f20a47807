"""Asking for help at the `‸` of a text, in a made-up workspace."""

from flows.language.assistance.completion import complete, hover
from flows.language.report import Range, Report
from tests.support.flow_builders import compile_flow, sleep

CHILD = compile_flow(
    sleep(),
    name="mailer",
    inputs=[{"name": "to", "required": True, "description": "Who gets it"}, {"name": "cc"}],
    outputs={"sent": "1"},
)


class Workspace:
    def definitions(self, kind):
        return ["writer"] if kind == "Agent" else ["mailer", "digest"]

    def plan(self, flow, version):
        return CHILD if flow == "mailer" and version is None else None

    def own_files(self):
        return ["bin/job.py", "bin/notes.md"]

    def drives(self):
        return ["shared"]

    def models(self):
        return {"local": ["large", "small"], "openai": []}

    def mcp_servers(self):
        return {"tracker": "Our tickets"}

    def secrets(self):
        return ["TOKEN", "production/DEPLOY_KEY"]

    def variables(self):
        return ["production/REGION"]

    def environments(self):
        return ["production"]

    def runner_labels(self):
        return ["private"]

    def groups(self):
        return ["sre"]

    def members(self):
        return {"desk": "viewer"}

    def recent_outputs(self, flow):
        return {"draft": ["words"], "aside": ["noise"]} if flow == "digest" else {}


def _at_caret(ask, text):
    source = text.replace("‸", "")
    span = Report(source).span(Range(text.index("‸"), text.index("‸")))
    return ask(source, "Flow", span.line, span.column, Workspace())


def completions_at(text):
    return _at_caret(complete, text)


def labels_at(text):
    return [item.offer.label for item in completions_at(text).items]


def hover_at(text):
    return _at_caret(hover, text)
