"""Trying a draft. Nothing here is run or stored, and the simulations are loaded only once someone asks for one."""

from ninja import Router

from console.api.auth import EDITORS, VIEWERS, MemberRequest
from console.api.definitions import draft_in
from console.schemas.definitions import DraftBody
from console.schemas.rehearsals import Backtest, BacktestBody, BacktestFinding, CaseForm, Rehearsal, RehearseBody
from executions.actions.backtest import backtest
from flows.definitions.drafts import plan_of_draft
from flows.language.environments import variables_for
from flows.language.plan import Input, Plan
from flows.workspaces.environments import variable_values
from flows.workspaces.models import Member

router = Router(tags=["Editor"], auth=VIEWERS)


@router.post("/editor/case-form", response=CaseForm)
def get_case_form(request: MemberRequest, body: DraftBody) -> CaseForm:
    """What a case for this draft can set."""
    from executions.simulation.rehearsal.controls import controls_of

    plan = plan_of_draft(draft_in(body))
    read = sorted(plan.variables_read({}))
    values = variables_for(read, variable_values(request.auth.workspace_id) if read else {})
    variables = [Input(name=name, default=values.get(name)) for name in read]
    return CaseForm(name=plan.name, inputs=plan.inputs, vars=variables, steps=list(controls_of(plan).values()))


@router.post("/editor/rehearse", response=Rehearsal)
def rehearse(request: MemberRequest, body: RehearseBody) -> Rehearsal:
    """The draft through the engine on a virtual clock, with each step going as the case says."""
    from executions.simulation.rehearsal import playing
    from executions.simulation.rehearsal.expectations import cases_file
    from executions.simulation.rehearsal.reading import case_from

    plan = plan_of_draft(draft_in(body))
    rehearsal = playing.rehearse(plan, case_from(body.case, plan))
    return Rehearsal(**vars(rehearsal), cases_file=cases_file(body.case, rehearsal))


@router.post("/flows/{name}/backtest", response=Backtest, auth=EDITORS)
def backtest_flow(request: MemberRequest, name: str, body: BacktestBody) -> Backtest:
    """Which of the flow's last executions would have gone differently under the draft, by their recorded results."""
    return backtest_of(request.auth, name, plan_of_draft(draft_in(body)), body.limit)


def backtest_of(member: Member, flow: str, draft: Plan, limit: int) -> Backtest:
    result = backtest(member, flow, draft, limit)
    findings = [
        BacktestFinding(**finding._asdict(), count=len(names), executions=names[:50])
        for finding, names in result.findings.items()
    ]
    findings.sort(key=lambda each: (not each.unasked, not each.certain, -each.count))
    counts = {"same": result.same, "different": result.different, "unknown": result.unknown}
    return Backtest(total=sum(counts.values()), **counts, findings=findings[:100])
