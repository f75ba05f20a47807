"""The budgets that a model's request counts toward: its step's, its execution's and callers', and its month's."""

from dataclasses import asdict, dataclass, replace
from datetime import UTC, date, datetime

from django.db.models import QuerySet
from django.utils import timezone

from executions.agents.endings import RunFailedError
from executions.engine.result import Failure
from executions.models import Attempt, BudgetWarning, Charge, Execution, MonthlyBudget, MonthlySpend, Receipt
from executions.models.attempts import callers_of
from executions.models.usage import Usage, usage_of_execution
from executions.notifications.outbox import announce_budget
from flows.base import rows
from flows.base.rows import prepared
from flows.base.write import write
from flows.compiled import plan_of
from flows.connections.providers import NANODOLLARS, nanodollars
from flows.language.agents import Budget
from flows.workspaces import audit
from flows.workspaces.models import Member

WARNING_SHARE = 0.8
# What a reply that is under way is assumed to take, until it is known.
RESERVED_OUTPUT_TOKENS = 8192


@dataclass(frozen=True)
class BudgetUse:
    """How much of a budget is used."""

    budget: Budget
    used: Usage
    # As in "{owner} is spent: {user} has used …".
    owner: str
    user: str
    advice: str = ""

    @property
    def is_limited(self) -> bool:
        return self.budget != Budget()

    @property
    def share(self) -> float:
        return self._nearest()[0]

    @property
    def warning(self) -> str | None:
        share, amounts = self._nearest()
        if share < WARNING_SHARE:
            return None
        state = "spent" if share >= 1 else "nearly spent"
        return f"{self.owner} is {state}: {self.user} has used {amounts}. {self.advice}".strip()

    def check(self) -> None:
        if self.share >= 1:
            raise RunFailedError(Failure(self.warning or "", retryable=False))

    def _nearest(self) -> tuple[float, str]:
        budget, used, shares = self.budget, self.used, [(0.0, "")]
        if budget.requests:
            shares.append((used.requests / budget.requests, f"{used.requests:,} of {budget.requests:,} requests"))
        if budget.tokens:
            shares.append((used.tokens / budget.tokens, f"{used.tokens:,} of {budget.tokens:,} tokens"))
        if budget.usd:
            amounts = f"{_dollars(used.nanodollars / NANODOLLARS)} of {_dollars(budget.usd)}"
            shares.append((used.nanodollars / nanodollars(budget.usd), amounts))
        return max(shares)


def _dollars(amount: float) -> str:
    """To the cent, unless that would hide a part of a small amount."""
    return f"${amount:g}" if amount < 1 and round(amount, 2) != amount else f"${amount:,.2f}".removesuffix(".00")


def of_execution(execution: Execution) -> BudgetUse:
    budget = plan_of(execution.version_id).budget or Budget()
    return BudgetUse(budget, usage_of_execution(execution), f"The budget of {execution.name}", "it")


def _of_month(spend: MonthlySpend) -> BudgetUse:
    limits = _limits.first(spend.workspace_id) or (None, None)
    budget = Budget(usd=limits[0], tokens=limits[1])
    advice = "An admin can raise it under Settings, Budget."
    return BudgetUse(budget, Usage.of(spend), f"The budget for {spend.month:%B}", "the workspace", advice)


@prepared
def _limits(workspace_id: int) -> QuerySet[MonthlyBudget, tuple[float | None, int | None]]:
    return MonthlyBudget.objects.filter(workspace=workspace_id).values_list("usd", "tokens")


def month_of(moment: datetime) -> date:
    return moment.astimezone(UTC).date().replace(day=1)


def this_month(workspace_id: int) -> tuple[date, BudgetUse]:
    which = {"workspace_id": workspace_id, "month": month_of(timezone.now())}
    spend = MonthlySpend.objects.filter(**which).first() or MonthlySpend(**which)
    return spend.month, _of_month(spend)


def set_monthly_budget(member: Member, usd: float | None, tokens: int | None) -> None:
    limits = {"usd": usd, "tokens": tokens}
    with write():
        MonthlyBudget.objects.update_or_create(workspace=member.workspace, defaults=limits)
        audit.record(member.workspace, member.user, "budget.set", member.workspace.name, limits)


class SharedBudgets:
    """The budgets that one run shares with others. Call it inside a transition, which then holds the month's lock."""

    def __init__(self, attempt: Attempt) -> None:
        self._workspace_id = attempt.execution.workspace_id
        family = (attempt.execution, *(call.execution for call in callers_of(attempt.execution)))
        self._executions = [each for each in family if plan_of(each.version_id).budget]
        # The month in which the latest request was counted, which is also where it is settled.
        self._month_id = 0
        self._month: date | None = None

    def admit(self, estimate: Usage, now: datetime) -> bool:
        """Count a request, or return False while replies to others may yet spend a budget. Raises if one is spent."""
        if self._month != (month := month_of(now)):
            spend, _ = MonthlySpend.objects.get_or_create(workspace_id=self._workspace_id, month=month)
            self._month, self._month_id = month, spend.pk
        spend = self._locked()
        under_way = Receipt.objects.filter(reserved_tokens__gt=0, attempt__lease_until__isnull=False)
        sharing = [(_of_month(spend), under_way.filter(attempt__execution__workspace=self._workspace_id))]
        for execution in self._executions:
            charged = Charge.objects.filter(execution=execution).values("receipt")
            sharing.append((of_execution(execution), under_way.filter(pk__in=charged)))
        if not all(_has_room(use, others, estimate) for use, others in sharing if use.is_limited):
            return False
        self._add(spend, estimate)
        return True

    def settle(self, difference: Usage) -> None:
        """Correct the latest request's estimate, and warn of each budget that is nearly spent, once."""
        spend = self._locked()
        self._add(spend, difference)
        month = _of_month(spend)
        news = [month.share >= 1, month.budget.usd, month.budget.tokens]
        if month.warning and news not in spend.announced:
            rows.update(MonthlySpend, {"id": spend.pk}, announced=[*spend.announced, news])
            announce_budget(spend.workspace, month.warning, is_spent=month.share >= 1)
        for execution in self._executions:
            use = of_execution(execution)
            if use.warning and BudgetWarning.objects.get_or_create(execution=execution)[1]:
                announce_budget(spend.workspace, use.warning, is_spent=use.share >= 1, execution=execution)

    def _locked(self) -> MonthlySpend:
        spend = rows.fetch(MonthlySpend, self._month_id, lock=True)
        assert spend
        return spend

    def _add(self, spend: MonthlySpend, usage: Usage) -> None:
        counts = asdict(Usage.of(spend) + usage)
        vars(spend).update(counts)
        rows.update(MonthlySpend, {"id": spend.pk}, **counts)


def _has_room(use: BudgetUse, under_way: QuerySet[Receipt], estimate: Usage) -> bool:
    if use.budget.usd and estimate.unpriced_requests:
        advice = "An admin can set it under Settings, Providers."
        reason = f"{use.owner} is in dollars, and the price of this agent's model is not known. {advice}"
        raise RunFailedError(Failure(reason, retryable=False))
    held = under_way.values_list("reserved_tokens", "reserved_nanodollars")
    reserved = sum((Usage(output_tokens=tokens, nanodollars=cost) for tokens, cost in held), Usage())
    if not reserved.tokens:
        use.check()
    return replace(use, used=use.used + reserved).share < 1
