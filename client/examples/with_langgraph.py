"""A LangGraph graph that stops at `interrupt`, and goes on once a person has decided in Sayso's inbox.

It needs `langgraph`, `openai` and `sayso-client`, and the name of a model in MODEL.
"""

import os
from typing import TypedDict

from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, StateGraph
from langgraph.types import Command, interrupt
from openai import OpenAI

from sayso_client import ask


class State(TypedDict, total=False):
    task: str
    sql: str
    result: str


def draft(state: State) -> State:
    prompt = f"Answer with one SQL statement and nothing else. {state['task']}"
    stream = OpenAI().responses.create(model=os.environ["MODEL"], input=prompt, stream=True)
    return {"sql": "".join(event.delta for event in stream if event.type == "response.output_text.delta")}


def apply(state: State) -> State:
    decision = interrupt({"command": state["sql"], "task": state["task"]})
    return {"result": f"Ran: {state['sql']}" if decision["approved"] else f"Not run. {decision['reason']}"}


builder = StateGraph(State).add_sequence([draft, apply]).add_edge(START, "draft")
graph, config = builder.compile(InMemorySaver()), {"configurable": {"thread_id": "cleanup"}}

state = graph.invoke({"task": "Remove the sessions that have expired."}, config)
while stops := state.get("__interrupt__"):
    # With the key, a process that is started again from its checkpoint waits for the same request.
    answers = {stop.id: ask("Run this SQL?", details=stop.value, key=stop.id) for stop in stops}
    decisions = {id: {"approved": answer.approved, "reason": answer.reason} for id, answer in answers.items()}
    state = graph.invoke(Command(resume=decisions), config)
print(state["result"])
