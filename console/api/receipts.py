"""The receipts and transcripts of agent runs."""

from ninja import Query, Router

from console.api.auth import VIEWERS, MemberRequest
from console.presenters import receipts as present
from console.schemas.agents import Receipt, Transcript, TranscriptQuery
from executions.actions.access import access_receipt

router = Router(tags=["Agents"])


@router.get("/receipts/{run}", response=Receipt, auth=VIEWERS)
def get_receipt(request: MemberRequest, run: str) -> Receipt:
    """A run has one from the moment that a worker takes it up, however it ends."""
    return present.receipt(access_receipt(request.auth, run))


@router.get("/receipts/{run}/transcript", response=Transcript, auth=VIEWERS)
def get_transcript(request: MemberRequest, run: str, query: Query[TranscriptQuery]) -> Transcript:
    """A model agent's conversation. To follow it, ask again with `cursor` until it is `complete`.

    A reply appears here once it is whole. The attempt's log has its text as it comes.
    """
    return present.transcript(access_receipt(request.auth, run), int(query.cursor or 0), query.limit)
