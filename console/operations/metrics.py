"""Prometheus metrics. They are totals, so that no name from any workspace is in them. Imported on first use."""

import shutil
from collections.abc import Iterator
from contextlib import suppress
from datetime import timedelta

from django.conf import settings
from django.http import HttpResponse
from prometheus_client import CollectorRegistry, ProcessCollector
from prometheus_client.core import GaugeMetricFamily as Gauge
from prometheus_client.exposition import generate_latest
from prometheus_client.registry import Collector

from console.operations import vitals
from flows.base.write import UNAVAILABLE


def exposition() -> HttpResponse:
    registry = CollectorRegistry()
    registry.register(_Vitals())
    ProcessCollector(registry=registry)
    return HttpResponse(generate_latest(registry), content_type="text/plain; version=0.0.4; charset=utf-8")


class _Vitals(Collector):
    def collect(self) -> Iterator[Gauge]:
        from_database = []
        with suppress(*UNAVAILABLE):
            from_database = list(_from_database())
        yield from from_database
        yield Gauge("sayso_database_up", "Whether the database answered.", bool(from_database))
        yield Gauge("sayso_disk_free_bytes", "Room in the data folder.", shutil.disk_usage(settings.DATA_DIR).free)


def _from_database() -> Iterator[Gauge]:
    yield _by_state("sayso_executions", "Executions that have not ended.", vitals.unfinished_executions())
    recent = vitals.executions_ended_within(timedelta(minutes=5))
    yield _by_state("sayso_executions_recently_ended", "Executions that ended in the last five minutes.", recent)
    yield Gauge("sayso_attempts_running", "Attempts that hold a slot.", vitals.running_attempts())
    yield Gauge("sayso_attempts_queued", "Attempts that wait for a slot.", vitals.queued_attempts())
    yield Gauge("sayso_queue_wait_seconds", "How long the oldest of those has waited.", vitals.queue_wait_seconds())
    yield _by_state("sayso_runners", "Runners that have a token.", vitals.runners())
    queues = vitals.runner_queues()
    yield Gauge("sayso_runner_attempts_queued", "Attempts that wait for a runner.", sum(q.attempts for q in queues))
    longest = queues[0].wait_seconds if queues else 0
    yield Gauge("sayso_runner_queue_wait_seconds", "How long the oldest of those has waited.", longest)
    yield Gauge("sayso_timer_delay_seconds", "How overdue the most overdue timer is.", vitals.timer_delay_seconds())
    yield Gauge("sayso_approvals_open", "Requests that wait for a decision.", vitals.open_approvals())
    yield Gauge("sayso_notifications_unsent", "Notifications still to be sent.", vitals.unsent_notifications())
    yield Gauge("sayso_channels_failing", "Channels whose last message failed.", len(vitals.failing_channels()))


def _by_state(name: str, meaning: str, counts: dict[str, int]) -> Gauge:
    gauge = Gauge(name, meaning, labels=["state"])
    for state, count in counts.items():
        gauge.add_metric([state], count)
    return gauge
