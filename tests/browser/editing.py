"""What the editor's tests share."""

from playwright.sync_api import expect

from tests.browser.chromium import button, source_editor
from tests.support.client import body_of
from tests.support.server import unique

SOURCE = """\
metadata:
  name: {name}
spec:
  steps:
    - id: build
      kind: run
      description: Compile # all of it
      template: {{script: echo size=3 >> "$SAYSO_OUTPUTS"}}
    - {{id: ask, kind: approval, needs: [build], target: "Is ${{{{ steps.build.outputs.size }}}} enough?"}}
    - {{id: ship, kind: sleep, needs: [ask], seconds: 1}}
"""


class SavedFlow:
    """A flow of three steps in a row, saved as version 1."""

    def __init__(self, api, rewrite=str):
        self.api, self.name = api, unique("flow")
        self.path = f"flows/{self.name}"
        self.first = self.save(rewrite(SOURCE.format(name=self.name)))

    def save(self, source):
        return body_of(self.api.post("/flows", json={"source": source}))["source"]

    def stored(self):
        return body_of(self.api.get(f"/{self.path}"))["source"]


class HeldRequests:
    """Keeps back the requests to one of the editor's routes that hold some text."""

    def __init__(self, page, route, text=""):
        self.page, self.route, self.text, self.held, self.holding = page, route, text, [], True
        page.route(f"**/editor/{route}", self._handle)

    def matches(self, request):
        return request.url.endswith(self.route) and self.text in request.post_data

    def release(self):
        self.holding = False
        for route in self.held:
            with self.page.expect_request_finished(lambda request, route=route: request == route.request):
                route.continue_()

    def _handle(self, route):
        if self.holding and self.matches(route.request):
            self.held.append(route)
        else:
            route.continue_()


def append(page, text):
    source_editor(page).press("Control+End")
    page.keyboard.insert_text(text)


def field(page, label):
    return page.get_by_role("complementary").get_by_label(label, exact=True).and_(page.locator(":not(fieldset)"))


def chip(page, label):
    """The button that adds a field, and what unfolds it. The latter matches nothing if it is in sight."""
    adds = page.get_by_label(f"Add {label}", exact=True)
    adds.wait_for(state="attached")
    return adds, page.locator("details:not([open])").filter(has=adds).locator("> summary")


def add_field(page, label):
    adds, fold = chip(page, label)
    if fold.count():
        fold.click()
    adds.click()


def tab(page, name):
    return page.get_by_role("navigation", name="Views").get_by_role("link", name=name)


def edge(page, need, step):
    return page.get_by_label(f"{step} needs {need}", exact=True)


def point_at(page, target):
    """Unlike `hover`, it never scrolls the canvas, and it finds a straight edge, which has no width."""
    box = target.bounding_box()
    page.mouse.move(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2, steps=3)


def save_as(page, version):
    button(page, "Save").click()
    confirm(page, version)


def confirm(page, version):
    button(page, f"Save as version {version}").click()
    expect(page.get_by_text(f"Version {version} saved by editor")).to_be_visible()
