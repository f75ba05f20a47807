"""The values that can be written in a trigger, and the names that its expressions read."""

from flows.spec import cron
from flows.spec.assistance.offers import Offer
from flows.spec.assistance.spot import Spot
from flows.spec.yaml_format.paths import text_at

_TRIGGERS = ("spec", "triggers")
# None starts with `*`, which YAML would take for an alias.
_COMMON_LINES = ("0 * * * *", "0,15,30,45 * * * *", "30 2 * * *", "0 9 * * MON-FRI", "0 9 * * MON", "0 0 1 * *")
_NAMES_OF_A_DELIVERY = (
    Offer("body.", "name", "the request's body", "Add the path to a value, as in `body.commits.0.id`."),
    Offer("headers.", "name", "a header", "Add its name, in any case."),
    Offer("headers.x-github-event", "name", "header", "What happened on GitHub, such as `push` or `pull_request`."),
)


def is_in_trigger(spot: Spot) -> bool:
    return spot.path[: len(_TRIGGERS)] == _TRIGGERS


def names_in_trigger(spot: Spot) -> tuple[Offer, ...]:
    is_webhook = text_at(spot.document, (*spot.path[: len(_TRIGGERS) + 1], "webhook")) is not None
    return _NAMES_OF_A_DELIVERY if is_webhook else ()


def _lines(spot: Spot) -> list[Offer]:
    return [Offer(line, "value", cron.in_words(line)) for line in _COMMON_LINES]


def _zones(spot: Spot) -> list[Offer]:
    return [Offer(zone, "value") for zone in cron.zones()]


def _secrets(spot: Spot) -> list[Offer]:
    return [Offer(name, "value", "secret") for name in spot.facts.secrets()]


BY_HINT = {"cron": _lines, "timezone": _zones, "secret": _secrets}
