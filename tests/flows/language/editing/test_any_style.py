"""Random edits of random files, judged by PyYAML's own loader and by the same edit done to plain data."""

import copy
import json
import re
from random import Random

import pytest
import yaml

from flows.language.editing.draft import Draft
from flows.language.editing.editor import edited
from flows.language.editing.operations import AddStep, Connect, Disconnect, RemoveStep, RenameStep, SetValue
from tests.flows.language.editing import generated

STEPS = ("spec", "steps")


def add(random, steps):
    step, index = generated.step(random, "added", [step["id"] for step in steps]), random.randrange(len(steps))
    edit = AddStep(copy.deepcopy(step), steps[index]["id"])
    steps.insert(index + 1, step)
    return edit


def remove(random, steps):
    gone, reconnect = steps.pop(random.randrange(len(steps))), random.random() < 0.5
    for step in steps:
        inherited = [need for need in gone.get("needs", []) if reconnect and need not in step.get("needs", [])]
        needs = [new for old in step.get("needs", []) for new in (inherited if old == gone["id"] else [old])]
        put(step, ["needs"], needs or None)
    return RemoveStep(gone["id"], reconnect)


def connect(random, steps):
    if len(steps) == 1:
        return add(random, steps)
    need, step = (steps[index] for index in sorted(random.sample(range(len(steps)), 2)))
    needs = step.get("needs", [])
    if need["id"] in needs:
        put(step, ["needs", needs.index(need["id"])], None)
        return Disconnect(need["id"], step["id"])
    step["needs"] = [*needs, need["id"]]
    return Connect(need["id"], step["id"])


def set_field(random, steps):
    step, text = random.choice(steps), random.choice(generated.TEXTS)
    args = step.get("template", {}).get("args", [])
    path, value = random.choice(
        [
            (["description"], text),
            (["target"], text),
            (["kind"], "agent"),
            (["timeout_seconds"], 30),
            (["retry", "max"], 4),
            (["retry"], {"backoff_seconds": 9}),
            (["approvers"], random.sample(["role:admin", "user:desk", "user:night"], random.randint(1, 3))),
            (["template", "script"], text),
            (["template", "network"], False),
            (["template", "env", random.choice(["A", "NO"])], text),
            (["template", "args", random.randint(0, len(args))], text),
            (["template", "datavolume_refs"], [{"name": "cache", "mount_path": text}]),
            (["template"], {"script": text, "args": [text]}),
        ]
    )
    value = None if random.random() < 0.3 else value
    edit = SetValue(step["id"], tuple(path), copy.deepcopy(value))
    put(step, path, value)
    return edit


def put(holder, path, value):
    key, *rest = path
    if rest:
        inner = holder.setdefault(key, [] if isinstance(rest[0], int) else {})
        put(inner, rest, value)
        value = inner or None
    if isinstance(holder, list):
        holder[key : key + 1] = [] if value is None else [value]
    elif value is None:
        holder.pop(key, None)
    else:
        holder[key] = value


def load(source):
    text = source.removeprefix("\ufeff")
    return json.loads(text) if text.startswith("{") else yaml.load(text, yaml.CSafeLoader)


def members_of(data):
    """Steps go by their ids, so that one which has moved is still the same."""
    if isinstance(data, dict):
        return data
    return (
        {item["id"]: item for item in data}
        if isinstance(data, list) and data and isinstance(data[0], dict) and "id" in data[0]
        else None
    )


def changed_paths(before, after, path=()):
    old, new = members_of(before), members_of(after)
    if before == after:
        return []
    if not (old and new):
        return [path]
    return [found for key in old | new for found in changed_paths(old.get(key), new.get(key), (*path, key))]


class Text:
    def __init__(self, source):
        source = source.removeprefix("\ufeff")
        self.lines = source.replace("\r\n", "\n").split("\n")
        # Only positions are wanted of it, and YAML refuses JSON's surrogate pairs.
        self.root = yaml.compose(source.replace("\\ud", "\\u0"), yaml.CSafeLoader)

    def find(self, path):
        """The first and the last node of an entry or a step."""
        first = node = self.root
        for key in path:
            if isinstance(node, yaml.MappingNode):
                first, node = next((pair for pair in node.value if pair[0].value == key), (None, None))
            else:
                ids = {value.value: item for item in node.value for name, value in item.value if name.value == "id"}
                first = node = ids.get(key)
            if node is None:
                return None
        while not isinstance(node, yaml.ScalarNode) and not node.flow_style:
            node = node.value[-1][1] if isinstance(node, yaml.MappingNode) else node.value[-1]
        return first, node

    def shares_a_line(self, path):
        if not (found := self.find(path)):
            return False
        start, end = found[0].start_mark, found[1].end_mark
        lead = self.lines[start.line][: start.column].strip()
        rest = self.lines[end.line][end.column :] if end.column else ""
        return lead not in ("", "-" if path[:-1] == STEPS else "") or not re.fullmatch(r",? *(#.*)?", rest)

    def outside(self, paths):
        """The lines that belong to none of the paths. A comma and a blank line may come or go with a neighbour."""
        own = set()
        for first, last in filter(None, map(self.find, paths)):
            start = first.start_mark.line
            while re.match(r" *# remark", self.lines[start - 1]):
                start -= 1
            own.update(range(start, last.end_mark.line + bool(last.end_mark.column)))
        others = (line for number, line in enumerate(self.lines) if number not in own and line)
        return [re.sub(r",(?=$| #)", "", line) for line in others]


def assert_same_habits(source, result):
    assert result.startswith("\ufeff") == source.startswith("\ufeff")
    assert ("\r\n" in result) <= ("\r\n" in source)
    assert "\r\n" not in source or result.count("\n") == result.count("\r\n")


@pytest.mark.parametrize("change", [add, remove, connect, set_field])
@pytest.mark.parametrize("seed", range(60))
def test_an_edit_means_what_was_asked_and_touches_only_its_own_lines(seed, change):
    random = Random(f"{change.__name__} {seed}")
    document = generated.flow(random)
    source, expected = generated.written(random, document), copy.deepcopy(document)
    assert load(source) == document

    result = edited(Draft(source), [change(random, expected["spec"]["steps"])]).source

    assert load(result) == expected
    assert_same_habits(source, result)
    before, after, paths = Text(source), Text(result), []
    for path in changed_paths(document, expected):
        while path and (before.shares_a_line(path) or after.shares_a_line(path)):
            path = path[:-1]
        paths.append(path)
    assert after.outside(paths) == before.outside(paths)


@pytest.mark.parametrize("seed", range(60))
def test_renaming_changes_the_references_and_nothing_else(seed):
    random = Random(seed)
    source = generated.written(random, generated.flow(random))
    look_alike = r"(?:Uses |and |on |/data|!= '+)(?:steps\.|/flow/)fetch"
    expected = re.sub(rf"({look_alike})|\bfetch(?!-2)", lambda found: found[1] or "gather", source)
    assert edited(Draft(source), [RenameStep("fetch", "gather")]).source == expected


@pytest.mark.parametrize("seed", range(60))
def test_adding_and_then_removing_restores_every_byte(seed):
    random = Random(seed)
    document = generated.flow(random)
    source, steps = generated.written(random, document), document["spec"]["steps"]
    step_id = random.choice(steps)["id"]
    edits = [add(random, steps), SetValue(step_id, ("repeat", "max"), 2)]
    undoing = [RemoveStep("added"), SetValue(step_id, ("repeat", "max"), None)]
    assert edited(Draft(source), edits + undoing).source == source
