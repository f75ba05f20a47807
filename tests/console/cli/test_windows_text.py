"""Text from a file saved on Windows, with its byte order mark and its line ends, means what it does without them."""

import io
import json

import pytest

from console.cli.options import piped_line, piped_text
from flows.base.errors import CommandError
from flows.language.json_values import JsonError, read_items
from tests.support.browser_session import BrowserSession
from tests.support.client import body_of
from tests.support.flow_builders import agent, approval, call, event, flow_source, script
from tests.support.model_server import KEY
from tests.support.server import PASSWORD, sayso, unique

BOM = "\ufeff"
SHOWING_KEY = script("show", 'echo "size=${#KEY}" >> "$SAYSO_OUTPUTS"', {"env": {"KEY": "${{ secrets.WINDOWS }}"}})


def substituted(text):
    """What `$(cat FILE)` gives."""
    return f"{BOM}{text}\r"


def test_the_values_of_a_local_run(tmp_path):
    outputs = {
        "env": "${{ inputs.env }}",
        "size": "${{ steps.show.outputs.size }}",
        "region": "${{ steps.ask.outputs.region }}",
        "n": "${{ steps.wait.outputs.n }}",
    }
    steps = SHOWING_KEY, event(), approval(fields=[{"name": "region"}])
    (file := tmp_path / "flow.json").write_text(flow_source(*steps, inputs=[{"name": "env"}], outputs=outputs))
    values = {"--input=env": "prod", "--field=region": "eu", "--event=go": '{\r\n"n": 1\r\n}'}
    options = [f"{option}={substituted(value)}" for option, value in values.items()]
    done = sayso(
        "run", file, *options, "--approve=ask", "--secret=WINDOWS", "--json", env={"WINDOWS": substituted("abcdefgh")}
    )
    assert json.loads(done.stdout)["outputs"] == {"env": "prod", "size": "8", "region": "eu", "n": "1"}, done.stderr


def test_the_variables_of_an_env_file_and_a_password(server, editor):
    sourced = {name: f"{value}\r" for name, value in editor.cli_env.items()}
    assert sayso("flows", "list", env=sourced | {"SAYSO_TOKEN": substituted(editor.token)}).returncode == 0

    name, sourced = unique("user"), {name: f"{value}\r" for name, value in server.env.items()}
    sayso("admin", "add-user", name, "--role=viewer", "--password-stdin", env=sourced, stdin=f"{BOM}{PASSWORD}\r\n")
    with BrowserSession(server.url) as browser:
        assert browser.sign_in(name).status_code == 200


def test_the_variables_of_a_provider(model, tmp_path):
    helper = json.dumps({"kind": "Agent", "metadata": {"name": "helper"}, "spec": {"model": "openai/small"}})
    (file := tmp_path / "flow.yaml").write_text(f"{helper}\n---\n{flow_source(agent('a', 'helper'))}")
    done = sayso("run", file, env={"OPENAI_API_KEY": substituted(KEY), "OPENAI_BASE_URL": f"{model.url}/v1\r"})
    assert (done.returncode, [each.headers["authorization"] for each in model.requests]) == (0, [f"Bearer {KEY}"])


def test_a_body_a_secret_an_event_and_a_list_on_a_server(admin):
    def saved(data):
        return f"{BOM}{json.dumps(data, indent=2)}\n".replace("\n", "\r\n").encode()

    body_of(admin.put("/secrets/WINDOWS", content=saved({"value": f"{BOM}abcdefgh"})))
    listing = script("list", r"printf '\357\273\277[\r\n1, 2\r\n]\r\n' > list.json")
    each = call("each", admin.save_flow(script("a")), needs="list", for_each={"file": "list.json"})
    execution = admin.launch(SHOWING_KEY, event(), listing, each)
    body_of(execution.post("events/go", content=saved({"n": 1})))
    outputs = {id: step["outputs"] for id, step in execution.ended()["steps"].items()}
    assert (outputs["show"], outputs["wait"], outputs["each"]["total"]) == ({"size": "8"}, {"n": "1"}, "2")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_piped_value(monkeypatch, encoding):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO("clé".encode(encoding))))
    assert piped_text() == "clé"


@pytest.mark.parametrize(("encoding", "unread"), [("utf-8-sig", b"more"), ("utf-16", b"")])
def test_a_piped_line_does_not_wait_for_the_rest(monkeypatch, encoding, unread):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(pipe := io.BytesIO("clé\r\nmore".encode(encoding))))
    assert (piped_line(), pipe.read()) == ("clé", unread)


def test_a_piped_value_in_a_code_page_is_refused(monkeypatch):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO("clé".encode("cp1252"))))
    with pytest.raises(CommandError, match="not text in UTF-8"):
        piped_text()


def test_curly_quotes_are_named_only_where_they_break_the_json():
    with pytest.raises(JsonError, match="Replace the curly quotes"):
        read_items("[“a”]")
    with pytest.raises(JsonError, match=r"\(char 7\)\. It begins"):
        read_items('["“a”",]')
