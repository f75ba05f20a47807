"""The ways in which servers that speak Chat Completions depart from OpenAI's."""

import json

import pytest

from executions.engine.states import State
from tests.executions.by_hand import work_until_idle
from tests.support.model_server import KEY, Refusal, Reply


def ending_with(**choice):
    return lambda events: [*events[:-2], events[-2] | {"choices": [{"index": 0, "delta": {}} | choice]}, events[-1]]


@pytest.mark.parametrize("ending", ["eos", "eos_token", "STOP"])
@pytest.mark.parametrize("delta", [{}, None])
def test_other_words_for_a_whole_reply(desk, ending, delta):
    run = desk.run(Reply("Whole.", rewrite=ending_with(finish_reason=ending, delta=delta)))
    assert (run.folder / "a/answer.md").read_text() == "Whole."


@pytest.mark.parametrize(
    ("ending", "cause"),
    [("error", "it ended with 'error'"), ("abort", "it ended with 'abort'"), ("model_length", "at the model's limit")],
)
def test_no_call_is_made_after_any_other_ending(desk, ending, cause):
    call = ("write_file", {"path": "x", "content": ""})
    run = desk.run(Reply("So", [call], rewrite=ending_with(finish_reason=ending)))
    assert (cause in run.step.reason, list(run.folder.iterdir())) == (True, [])


@pytest.mark.parametrize("details", [None, {"reasoning_tokens": 500}], ids=["Gemini", "xAI"])
def test_repeated_usage_counts_once_and_thinking_counts_as_output(desk, details):
    def with_totals(events):
        usage = {"prompt_tokens": 10_000, "completion_tokens_details": details}
        return [
            event | {"usage": usage | {"completion_tokens": n, "total_tokens": 10_500 + n}}
            for n, event in enumerate(events[:-1])
        ]

    usage = desk.run(Reply("word " * 19, rewrite=with_totals)).receipt.usage
    assert (usage.input_tokens, usage.output_tokens, usage.usd, usage.estimated_requests) == (10_000, 520, 0.152, 0)


def test_openrouters_reasoning_goes_back_whole_also_after_a_pause(desk):
    text = {"type": "reasoning.text", "format": "anthropic-claude-v1", "index": 0}
    sealed = [{"type": "reasoning.encrypted", "data": data, "index": 0} for data in ("b25l", "dHdv")]
    pieces = [text | {"text": "Look ", "signature": ""}, text | {"text": "first."}, text | {"signature": "c2ln"}]

    def thinking(events):
        deltas = [{"reasoning": each.get("text"), "reasoning_details": [each]} for each in pieces + sealed]
        return [*(events[0] | {"choices": [{"index": 0, "delta": delta}]} for delta in deltas), *events]

    run = desk.run(Reply(calls=[("list_files", {})], rewrite=thinking), "Done.", approve_tools=["files"])
    run.decide()
    work_until_idle()
    [reply] = [each for each in desk.model.requests[1].body["messages"] if each["role"] == "assistant"]
    assert reply["reasoning_details"] == [text | {"text": "Look first.", "signature": "c2ln"}, *sealed]


CAUSE = f"No tools for {KEY}"


@pytest.mark.parametrize("raw", [CAUSE, json.dumps([{"error": {"message": CAUSE}}]), {"message": CAUSE}])
def test_openrouters_cause_is_given_before_a_stream_and_within_one(desk, raw):
    error = {"code": 400, "message": "Provider returned error", "metadata": {"raw": raw}}
    within = Reply("So", rewrite=lambda events: [*events[:-2], {"error": error}])
    for fault in (Refusal(400, error["message"], metadata=error["metadata"]), within):
        assert "Provider returned error: No tools for ***." in desk.run(fault).step.reason


class Ollama:
    """Drops messages as Ollama 0.24 does, with a word for a token."""

    LENGTH = 1000

    def __init__(self, model):
        self.checks, self.loaded = 0, [{"name": "small:latest", "context_length": self.LENGTH}]
        model.routes = {"/api/ps": lambda: (200, {"models": self.loaded}), "/api/chat": self._chat}

    def reply(self, text="", calls=()):
        def answer(request):
            sizes = self._sizes(request.body)
            while sizes[1:] and sum(sizes) > self.LENGTH:
                del sizes[0]
            return Reply(text, calls, (min(sum(sizes), self.LENGTH), len(text.split()) + 1), rewrite=self._signed)

        return answer

    def _chat(self, body):
        self.checks += 1
        calls = [call for message in body["messages"] for call in message.get("tool_calls", ())]
        if any(isinstance(call["function"]["arguments"], str) for call in calls):
            return 400, {"error": "arguments must be an object"}
        if body.get("truncate") is False and sum(self._sizes(body)) > self.LENGTH:
            return 400, {"error": "the input length exceeds the context length"}
        return 200, {"done": True}

    def _sizes(self, body):
        return [len((message["content"] or "").split()) + 5 for message in body["messages"]]

    def _signed(self, events):
        return [event | {"system_fingerprint": "fp_ollama"} for event in events]


@pytest.mark.parametrize(("words", "checks"), [(10, 0), (900, 2)])
def test_a_conversation_that_fits_ollamas_context_goes_on(desk, words, checks):
    ollama = Ollama(desk.model)
    run = desk.run(ollama.reply(calls=[("list_files", {})]), ollama.reply("Done."), step={"input": "task " * words})
    assert (run.step.state, ollama.checks) == (State.SUCCEEDED, checks)


@pytest.mark.parametrize("is_loaded", [True, False])
def test_a_reply_for_which_ollama_dropped_the_task_is_not_used(desk, is_loaded):
    ollama = Ollama(desk.model)
    ollama.loaded *= is_loaded
    look, write = [("list_files", {})], [("write_file", {"path": "x", "content": ""})]
    replies = ollama.reply("so " * 400, look), ollama.reply("so " * 200, look), ollama.reply(calls=write)
    run = desk.run(*replies, step={"input": "task " * 370})
    assert "dropped the start of the conversation" in run.step.reason
    assert "OLLAMA_CONTEXT_LENGTH" in run.step.reason
    assert (run.step.final, run.call_states, list(run.folder.iterdir())) == (True, ["Succeeded"] * 2, [])


def test_nor_is_one_that_outgrew_the_context_as_it_was_written(desk):
    run = desk.run(Ollama(desk.model).reply("so " * 1000))
    assert "context of 1,000 tokens is too small" in run.step.reason
