"""What a pipeline needs: applying a folder as one change, and a service account's right to vouch."""

from collections.abc import Mapping
from itertools import zip_longest

from ninja import Router

from console.api.auth import ADMINS, EDITORS, MemberRequest
from console.api.definitions import draft_in, fields_of
from console.api.flows import whole_flow
from console.api.rehearsals import backtest_of
from console.schemas.applying import Applied, AppliedChange, ApplyBody, FileDiff, VouchingRights
from console.schemas.definitions import Definition
from executions.content.comparing import changes
from executions.content.members import TreeMember, member_holding
from flows.base.errors import ForbiddenError, InvalidError
from flows.compiled import document_of, files_of
from flows.definitions import applying
from flows.definitions.references import Inventory
from flows.definitions.versions import Save, access_version
from flows.language.plan import Plan
from flows.language.project import File
from flows.protection.vouching import let_vouch, service_member
from flows.workspaces.models import Member
from flows.workspaces.roles import Role

router = Router(tags=["Flows"])

_BACKTESTED, _MOST_DIFFS = 200, 100


@router.post("/apply", response=Applied, auth=EDITORS)
def apply(request: MemberRequest, body: ApplyBody) -> Applied:
    """Save all these flows and agents, and archive what is pruned, or do nothing at all."""
    if body.as_account and not body.dry_run:
        raise InvalidError("`as_account` is only for a dry run.")
    member = service_member(request.auth, body.as_account) if body.as_account else request.auth
    if not member.has_role(Role.EDITOR):
        raise ForbiddenError(f"Applying takes the editor role, and that of {body.as_account} is {member.role}.")
    files = [
        (each.path, Save(each.kind, draft_in(each), commit=body.commit, author=body.author)) for each in body.documents
    ]
    made = applying.apply(member, files, body.origin, prune=body.prune, dry_run=body.dry_run)
    inventory = Inventory(member.workspace)
    saved = (access_version(member.workspace, each.kind, each.name, each.after.number) for each in made if each.saving)
    items = [
        whole_flow(inventory, each) if each.definition.kind == "Flow" else Definition(**fields_of(inventory, each))
        for each in (() if body.dry_run else saved)
    ]
    # What is pruned comes last, and has no path.
    paired = zip_longest(made, (path for path, _ in files))
    return Applied(changes=[_present(request.auth, *each, is_dry_run=body.dry_run) for each in paired], items=items)


def _present(member: Member, change: applying.Change, path: str | None, *, is_dry_run: bool) -> AppliedChange:
    before, saving, name = change.before, change.saving, path or f"{change.name}.yaml"
    diffs, backtest = [], None
    if is_dry_run and saving and before != change.after:
        old = _tree(name, document_of(before.pk).source, files_of(before.pk)) if before else []
        new = _tree(name, saving.document.source, saving.files)
        diffs = [FileDiff.model_validate(each) for each in changes(old, new, _MOST_DIFFS)]
        if before and isinstance(plan := saving.document.compiled, Plan):
            backtest = backtest_of(member, change.name, plan, _BACKTESTED)
    return AppliedChange.model_validate(
        {**vars(change), "version": change.after.number, "diffs": diffs, "backtest": backtest}
    )


def _tree(name: str, source: str, files: Mapping[str, File]) -> list[TreeMember]:
    """A TOML flow's source is among its files already."""
    tree = [member_holding(file.content, path, executable=file.executable) for path, file in files.items()]
    is_among = any(file.content == source.encode() for file in files.values())
    return tree if is_among else [member_holding(source.encode(), name), *tree]


@router.get("/service-accounts/{account}/vouching", response=VouchingRights, auth=ADMINS)
def get_vouching_rights(request: MemberRequest, account: str) -> VouchingRights:
    rights = service_member(request.auth, account).vouching_rights.order_by("name").values_list("name", flat=True)
    return VouchingRights(flows=list(rights.filter(kind="Flow")), agents=list(rights.filter(kind="Agent")))


@router.put("/service-accounts/{account}/vouching", response=VouchingRights, auth=ADMINS)
def set_vouching_rights(request: MemberRequest, account: str, body: VouchingRights) -> VouchingRights:
    """What the account saves under these names counts as saved by an admin, as protected secrets may ask."""
    let_vouch(request.auth, account, {"Flow": body.flows, "Agent": body.agents})
    return get_vouching_rights(request, account)
