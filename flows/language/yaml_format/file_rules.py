"""What a flow's text says of files: those that it lists, runs and hands on. `own_files` checks that they are there."""

import re
from collections.abc import Iterator

from flows.language.documents import FileRole, FileUse
from flows.language.expressions.parser import OPEN
from flows.language.program import SOURCE, handed_path, is_within, own_path
from flows.language.project import is_canonical
from flows.language.python import DependencyError, Python, is_path, is_requirements_file
from flows.language.report import Report
from flows.language.shebang import ShebangError, is_shell, shebang_of
from flows.language.wording import one_line, quoted
from flows.language.yaml_format.checked import Checked
from flows.language.yaml_format.flow_rules import MAX_FOLLOWED_STEPS
from flows.language.yaml_format.inside_text import replacing
from flows.language.yaml_format.step_graph import StepGraph

# Only a path that is written out to its end: not the `scripts/` of `$SAYSO_SOURCE/scripts/$name`.
_MENTION = re.compile(rf"""\$(?:{SOURCE}|\{{{SOURCE}\}})"?/([\w./-]++)(?="?(?:[\s;|&)]|\Z))""")
# A command that starts a file in /flow, by itself or through an interpreter.
_STARTS_FILE = re.compile(
    r"(\./[\w./-]++|\w[\w.-]*+/[\w./-]++)(?!\S)"
    r"|(?:python[\d.]*|bash|sh|node|ruby|perl) +((?!/)[\w./-]+\.(?:py|sh|js|rb|pl))(?!\S)"
)
_WRITING_KINDS = ("run", "agent", "flow", "http")


def check_files(report: Report, spec: Checked, graph: StepGraph) -> tuple[FileUse, ...]:
    return tuple(_FileCheck(report, spec, graph).uses())


def python_of(written: str, requirements: list[str]) -> Python:
    """A program as far as the flow's own text describes it. Raises DependencyError."""
    python = Python(path=own_path(written)) if is_path(written) else Python(text=written).with_header_of(written)
    return python.requiring(each for each in requirements if not is_requirements_file(each))


class _FileCheck:
    def __init__(self, report: Report, spec: Checked, graph: StepGraph) -> None:
        self._report, self._graph, self._stated = report, graph, spec["files"]
        self._listed = [own_path(item.value) for item in self._stated.items if item.value is not None]

    def uses(self) -> Iterator[FileUse]:
        for item in self._stated.items:
            if item.value is not None and self._is_plain(item, own_path(item.value), "from the flow's own folder"):
                yield self._use("listed", own_path(item.value), item, None)
        for step in self._graph.steps if len(self._graph.steps) <= MAX_FOLLOWED_STEPS else ():
            if step["kind"].value == "flow":
                yield from self._handed(step)
            elif step["template"].value:
                yield from self._python(step)
                yield from self._mentions(step)
                self._doubt_start(step)

    def _handed(self, step: Checked) -> Iterator[FileUse]:
        for item in (item for item in step["files"].items if item.value is not None):
            path, is_own = handed_path(item.value, self._listed)
            if self._is_plain(item, path, "under `/flow` or among the flow's own files") and is_own:
                yield from self._needed("handed", path, item, step)

    def _python(self, step: Checked) -> Iterator[FileUse]:
        python, requirements = step["template"]["python"], step["template"]["requirements"]
        if python.value is None:
            if requirements.items and not python.unreadable:
                message = "`requirements` are installed only for `python`. Add that, or remove these."
                self._report.warning("no-effect", message, requirements.heading)
            return
        if OPEN in python.value:
            message = "Values never become Python code. Pass this one in `env` or `args`, and read it there."
            self._report.error("bad-expression", message, python.heading)
        elif not is_path(python.value):
            self._check_dependencies(python, python.value, [])
        elif self._is_plain(python, path := own_path(python.value), "among the flow's own files"):
            yield from self._needed("python", path, python, step)
        for item in (item for item in requirements.items if item.value is not None):
            if not is_requirements_file(item.value):
                self._check_dependencies(item, "", [item.value])
            elif self._is_plain(item, path := own_path(item.value), "among the flow's own files"):
                yield from self._needed("requirements", path, item, step)
        # Each part may be sound, and all of them too many.
        if not self._report.error_count:
            self._check_dependencies(python, python.value, [item.value for item in requirements.items])

    def _check_dependencies(self, place: Checked, written: str, requirements: list[str]) -> None:
        try:
            python_of(written, requirements)
        except DependencyError as error:
            self._report.error("bad-requirement", str(error), place.heading)

    def _mentions(self, step: Checked) -> Iterator[FileUse]:
        template = step["template"]
        words = [*template["command"].items, *template["args"].items, template["script"]]
        for word in (word for word in words if word.value is not None):
            for found in _MENTION.finditer(word.data):
                path = own_path(found[1])
                is_program = bool(template["command"].items) and word is words[0] and found[0] == word.data
                if self._listed:
                    yield self._use("command" if is_program else "mentioned", path, word, step)
                elif not self._stated.unreadable:
                    message = f"`${SOURCE}` is not set, since the flow has no files. {_listing(path)}."
                    self._report.warning("bad-path", message, word.heading)
                    return

    def _doubt_start(self, step: Checked) -> None:
        """Warn of a step whose first act is to start a file in /flow which nothing can have put there."""
        template = step["template"]
        words = [word for word in (*template["command"].items, *template["args"].items) if word.value is not None]
        if _is_for_shell(script := template["script"]):
            words, line = [script], one_line(script.data)
        else:
            line = " ".join(word.data for word in words[:2]) if template["command"].items else ""
        if "working_dir" in template or not (found := _STARTS_FILE.match(line)):
            return
        written = found[1] or found[2]
        path, word = own_path(written), next(word for word in words if written in word.data)
        if not is_canonical(path):
            return
        if self._is_listed(path):
            start, mended = word.data.find(written), f"${SOURCE}/{path}"
            message = f"A step starts in `/flow`, and the flow's own files are not there. Write {quoted(mended)}."
            fix = replacing(self._report, word.scalar, start, start + len(written), mended)
            self._report.warning("bad-command", message, word.heading, fix)
        elif not self._follows_writer(step):
            call = f"`python: {path}`" if path.endswith(".py") else quoted(f"${SOURCE}/{path}")
            message = f"{quoted(written)} cannot exist, since `/flow` starts empty. {_listing(path)}, and write {call}."
            self._report.warning("bad-command", message, word.heading)

    def _follows_writer(self, step: Checked) -> bool:
        earlier = self._graph.ancestors_of(step)
        return any(self._graph.by_id[each]["kind"].value in _WRITING_KINDS for each in earlier)

    def _needed(self, role: FileRole, path: str, place: Checked, step: Checked) -> Iterator[FileUse]:
        if self._is_listed(path) or (role == "handed" and any(is_within(each, path) for each in self._listed)):
            yield self._use(role, path, place, step)
        elif not self._stated.unreadable:
            message = f"{quoted(path)} is not among the flow's files. {_listing(path)}."
            self._report.error("bad-path", message, place.node)

    def _is_listed(self, path: str) -> bool:
        return any(is_within(path, each) for each in self._listed)

    def _is_plain(self, place: Checked, path: str, where: str) -> bool:
        if OPEN in path or "*" in path:
            message = "This must be a fixed path, with no expression or `*`. Name the folder that holds the files."
        elif path == "." or not is_canonical(path):
            message = f"{quoted(place.value)} names nothing {where}. Write a path such as `bin/job.py`, with no `..`."
        else:
            return True
        self._report.error("bad-path", message, place.node)
        return False

    def _use(self, role: FileRole, path: str, place: Checked, step: Checked | None) -> FileUse:
        span = self._report.span(place.heading if role == "mentioned" else place.node)
        return FileUse(role=role, path=path, step=step["id"].value if step else None, span=span)


def _listing(path: str) -> str:
    return f"List {quoted(''.join(path.partition('/')[:2]))} under `spec.files`"


def _is_for_shell(script: Checked) -> bool:
    try:
        return script.value is not None and (not (shebang := shebang_of(script.value)) or is_shell(shebang.interpreter))
    except ShebangError:
        return False
