"""Bodies and parameters that every route refuses in the same way."""

import json
from collections import Counter

import httpx
import pytest

from console.api.root import api
from console.schemas.base import Answer, Body
from tests.support.client import LOCAL, body_of, refusal
from tests.support.flow_builders import approval, flow_document, sleep


def test_a_repeated_key_does_not_drop_an_approval(editor):
    body = json.dumps(flow_document(approval("ask"), sleep(needs=["ask"]))).replace('["ask"]', '["ask"], "needs": []')
    assert "sets `needs` twice" in refusal(editor.post("/flows", content=body), 422)


@pytest.mark.parametrize("values", ["1," * 100_000 + "1", "[[[[]]]]," * 30_000 + "1"], ids=["wide", "nested"])
def test_too_many_values_are_refused_before_they_are_parsed(server, values):
    response = httpx.post(f"{server.url}/api/v1/invitation/preview", content=f'{{"a": [{values}]}}', **LOCAL)
    assert "more than 100,000 values" in refusal(response, 422)


def test_commas_and_brackets_in_text_are_not_values(editor):
    source = json.dumps(flow_document(sleep())) + "\n# " + '\\",[{' * 100_000
    assert body_of(editor.post("/flows", json={"source": source}))["source"] == source


def test_a_body_is_utf_8_unless_its_byte_order_mark_says_utf_16(editor):
    body = json.dumps(flow_document(sleep(), description="Café"), ensure_ascii=False)
    for encoding in ("utf-8-sig", "utf-16"):
        assert body_of(editor.post("/flows", content=body.encode(encoding)))["spec"]["description"] == "Café"
    for content in (body.encode("cp1252"), body.encode("utf-16-le"), body.encode("utf-16")[:-1]):
        assert "Send it as UTF-8" in refusal(editor.post("/flows", content=content), 422)


def test_a_time_may_have_any_offset(editor):
    flow = editor.save_flow(sleep())
    editor.start(flow)
    for bound, count in (("since", 1), ("until", 0)):
        query = {"flow": flow, bound: "2020-01-01T00:00:00+23:59"}
        assert len(body_of(editor.get("/flow-executions", params=query))["items"]) == count


def test_too_many_parameters_get_an_error_like_any_other(editor):
    assert "over 1,000 parameters" in refusal(editor.get("/flows?" + "a=1&" * 1001), 422)


@pytest.mark.parametrize(
    "content_type",
    ["application/x-www-form-urlencoded; charset=latin-1", "multipart/form-data", "text/plain; name*=unknown''%ff"],
)
def test_a_body_is_json_whatever_it_is_called(team, content_type):
    body = json.dumps(flow_document(sleep(), name="sent"))
    saved = team.owner.post(f"{team.path}/flows", content=body, headers={"Content-Type": content_type})
    assert body_of(saved)["metadata"]["name"] == "sent"


def test_no_two_shapes_have_one_name():
    """The OpenAPI document would describe both by the one that it met last."""
    shapes = [Answer, Body]
    for shape in shapes:
        shapes += shape.__subclasses__()
    names = Counter(shape.__name__ for shape in set(shapes))
    assert {name for name in api.get_openapi_schema()["components"]["schemas"] if names[name] > 1} == set()
