"""The built console in Chromium: how much it loads, and how soon the graph follows the keys."""

import gzip
import shutil

from playwright.sync_api import expect

from flows.language.yaml_format.language import MAX_STEPS
from flows.language.yaml_format.writer import write_document
from tests.benchmarks.timing import fresh_server, median_of, report
from tests.browser.chromium import DESKTOP, INSTALL, PROGRAM, launch, sign_in, source_editor
from tests.support.client import body_of
from tests.support.flow_builders import script

RUNS = 20

# From the next key to the end of the first frame in which the graph differs.
STOPWATCH = """() => {
    const graph = document.querySelector("section[aria-label=Graph]");
    const picture = () =>
        graph.textContent + [...graph.querySelectorAll(".react-flow__edge")].map((edge) => edge.ariaLabel);
    const before = picture();
    window.lag = new Promise((resolve, reject) => {
        setTimeout(() => reject(new Error("The graph did not follow.")), 10000);
        addEventListener("keydown", ({ timeStamp }) => {
            const look = () => picture() === before
                ? requestAnimationFrame(look)
                : setTimeout(() => resolve(performance.now() - timeStamp));
            look();
        }, { once: true, capture: true });
    });
}"""


def lattice():
    """Rows of four steps, each of which needs two of the row above. The text ends in the last step's `needs`."""
    steps = [
        script(f"s{n}", f"echo {n}", needs=[f"s{n - 4}", f"s{n - n % 4 - 4 + (n + 1) % 4}"] if n >= 4 else [])
        for n in range(MAX_STEPS - 1)
    ]
    last = "    - id: last\n      kind: sleep\n      seconds: 1\n      description: a\n      needs: s5"
    return write_document("Flow", {"name": "large"}, {"steps": steps}) + last


def milliseconds_to_follow(page, keys):
    """The keys undo each other in turn."""

    def measure():
        keys.append(keys.pop(0))
        page.evaluate(STOPWATCH)
        page.keyboard.press(keys[-1])
        lag = page.evaluate("window.lag")
        page.wait_for_timeout(400)
        return lag

    return median_of(measure, RUNS)


def kilobytes_until(page, address, text):
    responses = []
    page.on("response", lambda response: responses.append(response))
    page.goto(address)
    expect(page.get_by_text(text, exact=True)).to_be_visible()
    page.wait_for_load_state("networkidle")
    files = {response.url: response for response in responses if "/api/" not in response.url}
    return sum(len(gzip.compress(file.body())) for file in files.values()) / 1000


def measure_typing(page):
    expect(page.locator("[data-step]")).to_have_count(MAX_STEPS)
    source_editor(page).press("Control+End")
    lag = milliseconds_to_follow(page, ["9", "Backspace"])
    report(f"key to graph, a need changed, {MAX_STEPS} steps", f"{lag:.0f} ms")
    for key in ("Escape", "ArrowUp", "End"):
        page.keyboard.press(key)
    lag = milliseconds_to_follow(page, ["b", "Backspace"])
    report(f"key to graph, a description changed, {MAX_STEPS} steps", f"{lag:.0f} ms")


def run():
    program = shutil.which(PROGRAM)
    if not program:
        report("skipped", INSTALL)
        return
    with fresh_server() as server, launch(program) as browser:
        client = server.client(server.add_user("editor"))
        body_of(client.post("/flows", json={"source": lattice()}))
        options = {"base_url": f"{server.url}/w/default/", "viewport": DESKTOP}
        page = browser.new_page(**options)
        page.goto("flows/large/split")
        sign_in(page, client.name)
        measure_typing(page)

        for label, address, text in (
            ("first page load, the inbox", "inbox", "Decided"),
            ("first page load, the flows", "flows", "large"),
            ("a flow's graph and forms, from nothing", "flows/large", "Flow settings"),
        ):
            with browser.new_context(storage_state=page.context.storage_state(), **options) as context:
                report(label, f"{kilobytes_until(context.new_page(), address, text):.0f} kB gzipped")
