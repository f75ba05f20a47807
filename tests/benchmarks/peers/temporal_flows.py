"""The workloads as Temporal's workflows."""

import asyncio
from datetime import timedelta

from temporalio import workflow

from tests.benchmarks.timing import FAN


async def _step():
    return await workflow.execute_activity("spawn", start_to_close_timeout=timedelta(seconds=60))


@workflow.defn
class Chain:
    @workflow.run
    async def run(self, length):
        for _ in range(length):
            await _step()


@workflow.defn
class Fan:
    @workflow.run
    async def run(self):
        await _step()
        await asyncio.gather(*(_step() for _ in range(FAN)))
        await _step()


@workflow.defn
class Gated:
    is_open = False

    @workflow.signal
    def go(self):
        self.is_open = True

    @workflow.run
    async def run(self):
        await workflow.wait_condition(lambda: self.is_open)
        return await _step()
