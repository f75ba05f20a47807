"""Where a workspace's notifications go."""

from collections.abc import Callable

from ninja import Query, Router

from console.api.auth import ADMINS, MemberRequest
from console.schemas.base import Page
from console.schemas.connections import Channel, ChannelBody
from console.schemas.paging import Paging
from executions import models
from executions.actions import channels

router = Router(tags=["Notifications"])


@router.get("/notifications", response=Page[Channel], auth=ADMINS)
def list_channels(request: MemberRequest, paging: Query[Paging]) -> Page[Channel]:
    return paging.newest_first(request.auth.workspace.channels.all(), _presenter(request))


@router.put("/notifications/{name}", response=Channel, auth=ADMINS)
def set_channel(request: MemberRequest, name: str, body: ChannelBody) -> Channel:
    return _presenter(request)(channels.set_channel(request.auth, name, body.url, body.topics, body.flows, body.labels))


@router.delete("/notifications/{name}", response={204: None}, auth=ADMINS)
def delete_channel(request: MemberRequest, name: str) -> None:
    channels.delete_channel(request.auth, name)


@router.post("/notifications/{name}/test", response={204: None}, auth=ADMINS)
def try_channel(request: MemberRequest, name: str) -> None:
    """Send a message now. 409 says why it did not get through."""
    channels.try_channel(request.auth, name)


def _presenter(request: MemberRequest) -> Callable[[models.Channel], Channel]:
    names = dict(request.auth.workspace.definitions.filter(kind="Flow").values_list("pk", "name"))
    return lambda channel: Channel.model_validate(
        vars(channel) | {"flows": sorted(names[pk] for pk in channel.flow_ids)}
    )
