"""What a request to a model costs. Sums are kept in billionths of a dollar, so that they add up exactly."""

from dataclasses import dataclass
from decimal import Decimal

from flows.models import Provider

NANODOLLARS = 10**9
_PRICED_TOKENS = 10**6


@dataclass(frozen=True, slots=True)
class Tokens:
    input: int = 0
    output: int = 0
    # Parts of `input`, which public price lists charge differently.
    cache_read: int = 0
    cache_write: int = 0


def nanodollars(dollars: float | Decimal) -> int:
    return round(Decimal(str(dollars)) * NANODOLLARS)


def cost_of(provider: Provider, model: str, tokens: Tokens) -> int | None:
    """None if the price is not known. Another server's model may have a public one's name, but not its price."""
    if price := provider.prices.get(model):
        charged = tokens.input * nanodollars(price["input"]) + tokens.output * nanodollars(price["output"])
        return charged // _PRICED_TOKENS
    return None if provider.base_url else _list_price(provider.kind, model, tokens)


def _list_price(vendor: str, model: str, tokens: Tokens) -> int | None:
    # The list is large, and most servers never need it.
    from genai_prices import Usage, calc_price

    usage = Usage(
        input_tokens=tokens.input,
        output_tokens=tokens.output,
        cache_read_tokens=tokens.cache_read,
        cache_write_tokens=tokens.cache_write,
    )
    try:
        return nanodollars(calc_price(usage, model, provider_id=vendor).total_price)
    except LookupError:
        return None
