import json
import re

import pytest

from flows.language.yaml_format.json_schema import json_schema
from tests.support.flow_builders import approval, flow_source, script, sleep
from tests.support.server import sayso


def test_the_schema_is_printed():
    assert json.loads(sayso("schema").stdout) == json_schema()


def test_a_flow_is_drawn():
    source = flow_source(script("end", "make all"), approval(needs=["end"]), sleep(needs=["ask"], when="true"))
    assert sayso("graph", "-", stdin=source).stdout == (
        "flowchart TD\n"
        '  s1["end · run<br>make all"]\n'
        '  s2{{"ask · approval<br>May it run?"}}\n'
        '  s3(["nap · sleep<br>1 s<br>when true"])\n'
        "  s1 --> s2\n"
        "  s2 --> s3\n"
    )


def test_text_of_the_flow_stays_text():
    text = '"]-->x <b>`*a*`</b> _b_ #35; %% $$c$$ fa:fa-car'
    [_, box] = sayso("graph", "-", stdin=flow_source(approval(target=text))).stdout.splitlines()
    label = box.removeprefix('  s1{{"ask · approval<br>').removesuffix('"}}')
    assert re.fullmatch(r"(?:[a-z0-9 /-]|#\d+;)+", label)
    assert re.sub(r"#(\d+);", lambda code: chr(int(code[1])), label) == text


def test_one_of_several_flows_is_chosen_by_name():
    source = "\n---\n".join(flow_source(sleep(name), name=name) for name in ("one", "two"))
    assert "Choose `one` or `two` with --flow." in sayso("graph", "-", stdin=source).stderr
    assert "two · sleep" in sayso("graph", "-", "--flow", "two", stdin=source).stdout


@pytest.mark.parametrize("source", ["spec: [", "kind: Agent\nmetadata: {name: a}\nspec: {command: cat}"])
def test_what_is_no_valid_flow_is_not_drawn(source):
    done = sayso("graph", "-", stdin=source)
    assert (done.returncode, done.stdout) == (2, "")


@pytest.mark.parametrize("arguments", [["schema"], ["graph", "-"]])
def test_neither_loads_django(arguments):
    done = sayso(*arguments, stdin=flow_source(sleep()), env={"PYTHONPROFILEIMPORTTIME": "1"})
    assert "flows.language" in done.stderr
    assert "django" not in done.stderr
