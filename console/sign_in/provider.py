"""Talking to the OpenID Connect provider. Import this only once it is needed: Authlib is heavy for an idle server."""

import logging
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import cache
from typing import Any

from authlib.common.errors import AuthlibBaseError
from authlib.integrations.django_client import DjangoOAuth2App, OAuth
from django.conf import settings
from django.http import HttpRequest
from joserfc.errors import JoseError
from requests import RequestException

from flows.base.errors import ForbiddenError, UnreachableError
from flows.workspaces.accounts import Claims

logger = logging.getLogger(__name__)


def authorization_url(request: HttpRequest) -> str:
    """Return the provider's sign-in address, and keep the state, nonce and PKCE verifier in the browser's session."""
    with _explained():
        return _client().authorize_redirect(request, f"{settings.PUBLIC_URL}/sso/callback").url


def proven_claims(request: HttpRequest) -> Claims:
    """Trades the callback's code for an ID token, and checks its signature, issuer, audience, expiry and nonce."""
    with _explained():
        token = _client().authorize_access_token(request)
    # Without an ID token, Authlib checks nothing and leaves the provider's answer as it came.
    if "id_token" not in token:
        raise ForbiddenError("The provider sent no ID token. It must support OpenID Connect.")
    claims = token["userinfo"]
    email = _verified_email(claims if {"email", "email_verified"} <= claims.keys() else _user_info(token))
    # Google verifies any address that a personal account was once opened with. `hd` names who manages the account.
    domain = claims.get("hd", "") if settings.OIDC and settings.OIDC.is_google else email.partition("@")[2]
    return Claims(claims["iss"], claims["sub"], email, domain.lower() if email else "", _groups(token))


def _groups(token: Mapping[str, Any]) -> frozenset[str] | None:
    """Providers leave the claim out for someone who is in no group, so its absence means none."""
    if not (name := settings.OIDC and settings.OIDC.groups_claim):
        return None
    value = (token["userinfo"] if name in token["userinfo"] else _user_info(token)).get(name)
    return frozenset(each for each in (value if isinstance(value, list) else [value]) if isinstance(each, str))


def _verified_email(claims: Mapping[str, Any]) -> str:
    return str(claims.get("email") or "").lower() if claims.get("email_verified") is True else ""


def _user_info(token: Mapping[str, Any]) -> Mapping[str, Any]:
    """Fetch the user info, where alone Authelia and Zitadel give the email. Authlib checks its subject."""
    if "userinfo_endpoint" not in _client().load_server_metadata():
        return {}
    try:
        return dict(_client().userinfo(token=token))
    except (RequestException, AuthlibBaseError, JoseError) as error:
        # People who have an account need no email, and must not be locked out.
        logger.warning("The single sign-on provider's UserInfo cannot be used: %.300r", str(error))
        return {}


@cache
def _client() -> DjangoOAuth2App:
    assert settings.OIDC
    scope = " ".join(("openid", "email", *settings.OIDC.scopes))
    return OAuth().register(
        "sso",
        client_id=settings.OIDC.client_id,
        client_secret=settings.OIDC.client_secret,
        server_metadata_url=f"{settings.OIDC.issuer}/.well-known/openid-configuration",
        client_kwargs={"scope": scope, "code_challenge_method": "S256", "default_timeout": 10},
    )


@contextmanager
def _explained() -> Iterator[None]:
    """Turn a failure into a fixed message. Its cause goes to the log, as anyone can write a callback's error text."""
    try:
        yield
    except RequestException as error:
        logger.warning("The single sign-on provider cannot be reached: %s", error)
        raise UnreachableError("The sign-on provider cannot be reached. The server's log has the cause.") from None
    except (AuthlibBaseError, JoseError) as error:
        logger.warning("Single sign-on failed: %.300r", str(error))
        raise ForbiddenError(
            "The sign-on was declined, took too long or could not be verified. The server's log has the cause."
        ) from None
