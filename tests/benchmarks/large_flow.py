"""How much the reading of a 4 MiB flow slows other requests."""

import json
import statistics
from concurrent.futures import ThreadPoolExecutor
from itertools import count

from flows.language.documents import MAX_SOURCE_BYTES
from flows.language.yaml_format.language import MAX_STEPS
from flows.language.yaml_format.writer import write_document
from tests.benchmarks.timing import fresh_server, report, seconds_of
from tests.support.client import body_of
from tests.support.flow_builders import event, script

MOST_SLOWING = 3
ROUNDS = 2


def large_source():
    """Many different expressions, which take far longer to read than plain text."""

    def source(words):
        text = "echo ${{ inputs.topic }} and some more words to fill the line\n" * 250
        numbers = count(100_000)

        def env():
            return {
                f"NAME_{n}": "".join(f"${{{{inputs.topic=={next(numbers)}}}}}" for _ in range(words))
                for n in range(100)
            }

        steps = [script(f"s{n}", text, {"env": env()}, needs=["wait"]) for n in range(MAX_STEPS - 1)]
        spec = {"inputs": [{"name": "topic", "default": "x"}], "steps": [event(), *steps]}
        return write_document("Flow", {"name": "large"}, spec)

    few, more = len(source(10)), len(source(11))
    return source(9 + (MAX_SOURCE_BYTES - few) // (more - few))


def run():
    source, numbers = large_source(), count()
    with fresh_server() as server, ThreadPoolExecutor(1) as thread:
        reader, other = server.client(), server.client()
        small = other.save_flow(event())
        waiting = other.start(small)
        requests = {"read": waiting.read, "write": lambda: other.start(small)}

        def sending(method, path, **body):
            """Encoded beforehand, or this process would slow its own requests."""
            content = json.dumps(body).encode()
            return lambda: body_of(reader.request(method, path, content=content, timeout=120))

        def unseen():
            return f"# {next(numbers)}\n{source}"

        def first_use():
            server.stop()
            server.start()
            for request in requests.values():
                request()
            return sending("POST", "/flow-executions", flow="large")

        for label, prepare in {
            "analyze": lambda: sending("POST", "/editor/analyze", source=unseen()),
            "save": lambda: sending("POST", "/flows", source=unseen()),
            "first use": first_use,
        }.items():
            for kind, request in requests.items():
                idle, beside, own = [], [], []
                for _ in range(ROUNDS):
                    reading = prepare()
                    idle += [seconds_of(request) for _ in range(100)]
                    under_way = thread.submit(seconds_of, reading)
                    while not under_way.done():
                        beside.append(seconds_of(request))
                    own.append(under_way.result())
                # Not the median, which would hide one request that waited for the whole reading.
                usual, slowed = statistics.mean(idle), statistics.mean(beside)
                figure = f"{slowed / usual:.1f} times {usual * 1000:.1f} ms (at most {MOST_SLOWING})"
                report(
                    f"{label} ({statistics.median(own):.1f} s): a {kind} beside it",
                    f"{figure}, worst {max(beside) * 1000:.0f} ms",
                )
