"""Where a workspace's time and money go, and its budget."""

from django.http import HttpResponse
from ninja import Query, Router

from console.api.auth import ADMINS, VIEWERS, MemberRequest
from console.api.file_responses import GIVES_CSV, csv_headers, csv_text
from console.presenters import insights as present
from console.schemas.insights import BudgetBody, Insights, InsightsFilter, MonthlyBudget
from executions.agents import budgets

router = Router(tags=["Insights"])


@router.get("/insights", response=Insights, auth=VIEWERS)
def get_insights(request: MemberRequest, wanted: Query[InsightsFilter]) -> Insights:
    return present.insights(request.auth.workspace, wanted)


@router.get("/insights.csv", auth=VIEWERS, openapi_extra=GIVES_CSV)
def export_insights(request: MemberRequest, wanted: Query[InsightsFilter]) -> HttpResponse:
    """The same figures. The column `table` has the name of each row's field in the JSON."""
    workspace = request.auth.workspace
    rows = present.csv_rows(present.insights(workspace, wanted))
    return HttpResponse(csv_text(rows), headers=csv_headers(f"insights-{workspace.name}"))


@router.get("/budget", response=MonthlyBudget, auth=VIEWERS)
def get_budget(request: MemberRequest) -> MonthlyBudget:
    month, standing = budgets.this_month(request.auth.workspace_id)
    limits = {"usd": standing.budget.usd, "tokens": standing.budget.tokens}
    used = {"usage": standing.used.as_data(), "share": standing.share, "warning": standing.warning}
    return MonthlyBudget.model_validate({"month": month} | limits | used)


@router.put("/budget", response=MonthlyBudget, auth=ADMINS)
def set_budget(request: MemberRequest, body: BudgetBody) -> MonthlyBudget:
    """Limit what the workspace's model agents use in each calendar month. It holds from the next request on."""
    budgets.set_monthly_budget(request.auth, body.usd, body.tokens)
    return get_budget(request)
