"""The providers of models. A key can be written, and never read."""

from ninja import Query, Router

from console.api.auth import ADMINS, MemberRequest
from console.schemas.base import Page
from console.schemas.connections import Dependents, Provider, ProviderBody, ProviderTest, ProviderTestBody
from console.schemas.paging import Paging
from executions.actions.dependents import broken_by_deleting
from flows import models
from flows.connections import providers

router = Router(tags=["Providers"])

_NO_MODEL = ProviderTestBody(model=None)


@router.get("/providers", response=Page[Provider], auth=ADMINS)
def list_providers(request: MemberRequest, paging: Query[Paging]) -> Page[Provider]:
    return paging.newest_first(request.auth.workspace.providers.all(), _present)


@router.put("/providers/{name}", response=Provider, auth=ADMINS)
def set_provider(request: MemberRequest, name: str, body: ProviderBody) -> Provider:
    """Make a provider, or replace it. Agents name its models as `name/model`."""
    key = None if body.api_key is None else body.api_key.get_secret_value()
    prices = {model: price.model_dump() for model, price in (body.prices or {}).items()}
    return _present(providers.set_provider(request.auth, name, body.kind, body.base_url or "", key, prices))


@router.get("/providers/{name}/dependents", response=Dependents, auth=ADMINS)
def get_provider_dependents(request: MemberRequest, name: str) -> Dependents:
    """What deleting it would break."""
    providers.access_provider(request.auth.workspace, name)
    return Dependents.model_validate(broken_by_deleting(request.auth.workspace, "Provider", name))


@router.delete("/providers/{name}", response={204: None}, auth=ADMINS)
def delete_provider(request: MemberRequest, name: str) -> None:
    providers.delete_provider(request.auth, name)


@router.post("/providers/{name}/test", response=ProviderTest, auth=ADMINS)
def try_provider(request: MemberRequest, name: str, body: ProviderTestBody = _NO_MODEL) -> ProviderTest:
    """Reach the provider now, with its stored key. 409 says why that failed."""
    provider = providers.access_provider(request.auth.workspace, name)
    from executions.agents import probes

    if body.model:
        return ProviderTest(models=[], answer=probes.answer_of(provider, body.model))
    return ProviderTest(models=probes.models_of(provider), answer=None)


def _present(provider: models.Provider) -> Provider:
    return Provider(
        name=provider.name,
        kind=provider.kind,
        base_url=provider.base_url or None,
        has_key=bool(provider.encrypted_key),
        prices=provider.prices,
        updated_at=provider.updated_at,
    )
