"""What Sayso adds to a model's turn, against a local server that answers at once."""

import time
from itertools import pairwise
from statistics import mean

from tests.benchmarks.timing import fresh_server, median_of, report
from tests.support.flow_builders import agent
from tests.support.model_server import Reply, model_server

TURNS = 20
CALL = [("set_output", {"key": "note", "value": "seen"})]
# The stand-in streams text five characters at a time, and reading each piece has its price.
REPLIES = {"a tool call": Reply(calls=CALL), "text in 20 pieces and a call": Reply("word " * 20, CALL)}


def seconds_a_turn(client, flow, model, turn):
    """From one request to the next: the reply, a tool call and four commits. The stand-in's time is included."""
    arrivals = []

    def reply(_):
        arrivals.append(time.perf_counter())
        return turn if len(arrivals) <= TURNS else "Done."

    model.script(reply)
    assert client.start(flow).outcome() == "Succeeded"
    return mean(later - earlier for earlier, later in pairwise(arrivals))


def measure(client, model, kind, turn):
    flow = client.save_flow(agent("a", client.save_model_agent(client.add_provider(model, kind))))
    return median_of(lambda: seconds_a_turn(client, flow, model, turn))


def run():
    with fresh_server() as server, model_server() as model:
        client = server.client()
        for kind, protocol in (("openai", "Chat Completions"), ("anthropic", "Anthropic Messages")):
            for label, turn in REPLIES.items():
                report(f"{protocol}: {label}", f"{measure(client, model, kind, turn) * 1000:.1f} ms a turn")
