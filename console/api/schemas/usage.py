"""What model agents have used."""

from datetime import datetime

from pydantic import Field

from console.api.schemas.base import Answer


class Usage(Answer):
    requests: int
    input_tokens: int
    output_tokens: int
    usd: float | None = Field(description="The cost of the requests that have a price. Null if only others were made.")
    estimated_requests: int = Field(description="How many have an estimate of their tokens: under way, or unreported.")
    unpriced_requests: int = Field(description="How many went to a model with no known price, and so add no cost.")


class FlowUsage(Answer):
    since: datetime
    executions: int = Field(description="How many were started since then.")
    usage: Usage = Field(description="Theirs, with that of their children.")
