"""The receipts of agent runs."""

from ninja import Router

from console.api.auth import VIEWERS, MemberRequest
from console.api.schemas.executions import Receipt
from executions.actions.access import access_receipt

router = Router(tags=["Agents"])


@router.get("/receipts/{run}", response=Receipt, auth=VIEWERS)
def get_receipt(request: MemberRequest, run: str) -> Receipt:
    receipt = access_receipt(request.auth, run)
    attempt = receipt.attempt
    return Receipt(
        run=receipt.run,
        execution=attempt.execution.name,
        step=attempt.step,
        attempt=attempt.n,
        agent=receipt.agent_version.definition.name,
        version=receipt.agent_version.number,
        state=attempt.state,
        command=attempt.command,
        prompt_digest=receipt.prompt_digest or None,
        answer_digest=receipt.answer_digest or None,
        started_at=attempt.started_at,
        finished_at=attempt.finished_at,
    )
