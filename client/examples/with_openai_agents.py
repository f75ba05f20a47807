"""An agent of the OpenAI Agents SDK, whose `needs_approval` tool waits for a person in Sayso's inbox.

It needs `openai-agents` and `sayso-client`, and the name of a model in MODEL.
"""

import asyncio
import json
import os

from agents import Agent, Runner, function_tool

from sayso_client import ask_async


@function_tool(needs_approval=True)
def refund(order: str, cents: int) -> str:
    """Pay an order's money back."""
    print(f"Refunded {cents} cents of {order}.")
    return "Refunded."


async def main() -> None:
    agent = Agent(name="Support", instructions="Help with orders.", model=os.environ["MODEL"], tools=[refund])
    run = Runner.run_streamed(agent, "Order A-17 came broken. Please refund it.")
    while True:
        async for _ in run.stream_events():
            pass
        if not run.interruptions:
            break
        state = run.to_state()
        for call in run.interruptions:
            if answer := await ask_async(f"May Support call {call.name}?", details=json.loads(call.arguments)):
                state.approve(call)
            else:
                state.reject(call, rejection_message=answer.reason)
        run = Runner.run_streamed(agent, state)
    print(run.final_output)


asyncio.run(main())
