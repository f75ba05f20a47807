"""The editor's reading, which remembers steps, is the same as a fresh one."""

from random import Random

import pytest

from flows.language.report import Range
from flows.language.yaml_format import known_steps, tree_builder
from flows.language.yaml_format.reader import _examine, examine
from flows.language.yaml_format.tree_builder import MAX_NESTING, Size
from tests.flows.language.editing import generated
from tests.flows.language.editing.test_any_text import SLIPS
from tests.flows.language.yaml_format.samples import NEWSLETTER, flow_yaml

NAP = "    - id: nap\n      kind: sleep\n      seconds: 1\n"
ASK = "    - id: ask\n      kind: approval\n"
SCRAPS = [*SLIPS, "\n\n", "\n# remark\n", " #1", "|+\n", "\x85", "\ufeff", "    - ", "\n  steps:\n", "🙂", NAP]


def assert_same_as_fresh(source):
    assert examine(source, "Flow") == _examine(source, "Flow")


def known_in(source):
    shortcut = known_steps.tree_with_known_steps(source, Range(0, len(source)), Size())
    return {step["id"].value: step for step in shortcut[1].values()} if shortcut else {}


def changed(random, source):
    lines = source.splitlines(keepends=True)
    number = random.randrange(len(lines))
    line = lines[number]
    column = random.choice([0, len(line) - len(line.lstrip()), len(line.rstrip()), random.randrange(len(line))])
    typed = line[:column] + random.choice(SCRAPS) + line[column + random.randint(0, 1) :]
    lines[number] = random.choice([typed, typed, typed, "", line * 2, line[2:], f"  {line}"])
    return "".join(lines)


@pytest.mark.parametrize("seed", range(40))
def test_a_flow_as_it_is_typed(seed):
    random = Random(seed)
    source = generated.written(random, generated.flow(random)) if seed % 4 else NEWSLETTER
    assert_same_as_fresh(source)
    for _ in range(8):
        assert_same_as_fresh(once := changed(random, source))
        assert_same_as_fresh(changed(random, once + "\n"))


@pytest.mark.parametrize(
    "source",
    [
        flow_yaml(NAP + NAP),
        flow_yaml(NAP + ASK).removesuffix("\n"),
        flow_yaml(NAP + "      ? description\n" + ASK),
        flow_yaml(ASK + "      target: |+\n        Go?\n\n\n# remark\n" + NAP),
        flow_yaml(ASK + "      target: |\n\n" + NAP),
        flow_yaml(ASK + "      target: |\n        Go?\n\t\n" + NAP),
        flow_yaml(ASK + '      target: "Go\n' + NAP + '    - on?"\n'),
        flow_yaml(ASK + "      target: &words Go?\n" + NAP + "      description: *words\n"),
        flow_yaml(NAP + "\u2028" + ASK),
        flow_yaml(NAP) + "---\n" + flow_yaml(NAP + ASK),
        "kind: Agent\n" + flow_yaml(NAP),
        "x-text: |\n  steps:\n" + NAP + flow_yaml(ASK),
        "x-list:\n  steps:\n" + NAP + flow_yaml(ASK),
        "spec:\n  steps: &all\n" + NAP + "metadata: *all\n",
        "spec: &all\n  steps:\n" + NAP + "metadata: *all\n",
        *(
            flow_yaml(f"    - {{id: a, kind: http, url: 'https://a.example', json: {'[' * depth}{']' * depth}}}\n")
            for depth in (MAX_NESTING - 4, MAX_NESTING - 3)
        ),
    ],
)
def test_a_step_that_depends_on_what_is_around_it(source):
    assert_same_as_fresh(source)


@pytest.mark.parametrize("limit", ["MAX_NODES", "MAX_SOURCE_BYTES"])
def test_known_steps_count_towards_the_limits(monkeypatch, limit):
    source = flow_yaml(NAP + ASK)
    assert len(known_in(source)) == 2
    for most in range(80):
        monkeypatch.setattr(tree_builder, limit, most)
        assert_same_as_fresh(f"# {limit} {most}\n{source}")


def test_an_unchanged_step_is_not_checked_again():
    before, after = known_in(flow_yaml(NAP + ASK)), known_in(flow_yaml(NAP.replace("1", "100") + ASK))
    assert after["ask"].value is before["ask"].value
    assert after["ask"].node.start == before["ask"].node.start + 2
    assert after["nap"].value["seconds"] == 100


@pytest.mark.parametrize("field", [f"description: {'x' * 5000}", f"needs: [{'nap, ' * 200}]"], ids=["text", "nodes"])
def test_a_large_step_is_not_remembered(field):
    assert list(known_in(flow_yaml(f"{NAP}{ASK}      {field}\n"))) == ["nap"]
