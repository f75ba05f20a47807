"""What the editor asks of the server, on a flow with as many steps as are allowed."""

import re
from itertools import count

from flows.language.yaml_format.language import MAX_STEPS
from flows.language.yaml_format.writer import write_document
from tests.benchmarks.timing import fresh_server, median_of, report, seconds_of
from tests.support.client import body_of
from tests.support.flow_builders import agent, approval, script

RUNS = 60
AGENTS = [f"agent-{n}" for n in range(4)]


def step(n):
    """Each reads the one before it."""
    value = f"${{{{ steps.s{n - 1}.state }}}}" if n else "${{ inputs.topic }}"
    fields = {"needs": [f"s{n - 1}"]} if n else {}
    return [
        script(f"s{n}", f"echo {value}\necho done\n", {"env": {"TOPIC": "${{ inputs.topic }}"}}, when=value, **fields),
        agent(f"s{n}", AGENTS[n % len(AGENTS)], f"Look at {value}.", **fields),
        approval(f"s{n}", target=f"Go on after {value}?", approvers=["role:admin"], **fields),
    ][n % 3]


def run():
    spec = {"inputs": [{"name": "topic"}], "steps": [step(n) for n in range(MAX_STEPS)]}
    flow, numbers = write_document("Flow", {"name": "large"}, spec), count()
    with fresh_server() as server:
        client = server.client()
        for name in AGENTS:
            client.save_agent(name, "true")

        def seconds(route, source, **body):
            return seconds_of(lambda: body_of(client.post(f"/editor/{route}", json={"source": source} | body)))

        def unseen():
            """The server remembers its last few texts. Every step also moves, as after typing above them."""
            number = next(numbers)
            return f"# {number}{'.' * (number % 2)}\n{flow}"

        def with_new_steps():
            """It remembers steps too."""
            return re.sub("- id: .*", rf"\g<0> # {next(numbers)}", flow)

        def edit_seconds(edit):
            # As in the console, where the text that is edited has just been analysed.
            source = unseen()
            seconds("analyze", source)
            return seconds("edit", source, edit=edit)

        connect = {"op": "connect", "from": "s1", "to": "s40"}
        for label, measure in {
            "analyze, as when opened": lambda: seconds("analyze", with_new_steps()),
            "analyze, as when typing": lambda: seconds("analyze", unseen()),
            "edit: connect": lambda: edit_seconds(connect),
            "edit: rename": lambda: edit_seconds({"op": "rename_step", "id": "s30", "to": "middle"}),
            "edit: remove, with its effects": lambda: edit_seconds({"op": "remove_step", "id": "s32"}),
            "edit: connect, in a text not analysed": lambda: seconds("edit", unseen(), edit=connect),
        }.items():
            report(f"{label}, {MAX_STEPS} steps", f"{median_of(measure, RUNS) * 1000:.1f} ms")
