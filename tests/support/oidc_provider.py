"""An OpenID Connect provider on loopback. Authlib's server speaks the protocol, and this is its storage."""

import threading
from contextlib import contextmanager
from dataclasses import dataclass, field

from authlib.integrations.flask_oauth2 import AuthorizationServer
from authlib.oauth2.rfc6749 import AuthorizationCodeGrant, ClientMixin
from authlib.oauth2.rfc7636 import CodeChallenge
from authlib.oidc.core import AuthorizationCodeMixin, AuthorizationSessionMixin, OpenIDCode, UserInfo
from flask import Flask, request
from joserfc.jwk import KeySet, RSAKey
from werkzeug.serving import make_server

from tests.support.server import Server, unique

CLIENT_ID, CLIENT_SECRET = "sayso", "a client secret for tests"


def server_for(folder, issuer):
    server = Server(folder)
    oidc = {"ISSUER": issuer, "CLIENT_ID": CLIENT_ID, "CLIENT_SECRET": CLIENT_SECRET, "JOIN_DOMAINS": "staff.test"}
    oidc |= {"GROUPS_CLAIM": "groups", "SCOPES": "groups"}
    server.env |= {"SAYSO_PUBLIC_URL": server.url} | {f"SAYSO_OIDC_{name}": value for name, value in oidc.items()}
    return server


def new_key():
    return RSAKey.generate_key(parameters={"kid": "only"})


@dataclass
class Person:
    claims: dict = field(default_factory=dict)
    # Signs their ID tokens in place of the published key.
    key: RSAKey | None = None
    subject: str = field(default_factory=lambda: unique("subject"))
    # What UserInfo says of them. With None, it fails.
    info: dict | None = field(default_factory=dict)


class Provider:
    """Opening its authorization page signs `person` in at once, or declines if there is none."""

    def __init__(self):
        self.person, self.key = None, new_key()
        self._people_by_header = {}
        self.app = Flask(__name__)
        self._oauth = AuthorizationServer(
            self.app,
            {CLIENT_ID: _Client()}.get,
            save_token=self._save_token,
            resolve_jwks=lambda: self.person.key or self.key,
        )
        self._oauth.codes = {}
        self._oauth.register_grant(_Grant, [_IdTokens(self), CodeChallenge()])
        self.app.add_url_rule("/.well-known/openid-configuration", view_func=self._describe)
        self.app.add_url_rule("/keys", view_func=self._keys)
        self.app.add_url_rule("/authorize", view_func=self._authorize)
        self.app.add_url_rule("/userinfo", view_func=self._user_info)
        self.app.add_url_rule("/token", view_func=self._oauth.create_token_response, methods=["POST"])

    @contextmanager
    def running(self):
        server = make_server("127.0.0.1", 0, self.app, threaded=True)
        self.issuer = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=[0.05]).start()
        try:
            yield self
        finally:
            server.shutdown()

    def _describe(self):
        paths = {"authorization_endpoint": "authorize", "token_endpoint": "token", "jwks_uri": "keys"}
        paths["userinfo_endpoint"] = "userinfo"
        return {"issuer": self.issuer} | {name: request.host_url + path for name, path in paths.items()}

    def _save_token(self, token, asked):
        self._people_by_header[f"Bearer {token['access_token']}"] = asked.user

    def _user_info(self):
        person = self._people_by_header[request.headers["Authorization"]]
        return ("Down", 503) if person.info is None else {"sub": person.subject} | person.info

    def _keys(self):
        return KeySet([self.key]).as_dict(private=False)

    def _authorize(self):
        grant = self._oauth.get_consent_grant(session=_Session(self.person))
        return self._oauth.create_authorization_response(grant=grant, grant_user=self.person)


class _Session(AuthorizationSessionMixin):
    def __init__(self, person):
        super().__init__()
        self.person = person

    def get_user(self):
        return self.person


class _Client(ClientMixin):
    def get_client_id(self):
        return CLIENT_ID

    def get_allowed_scope(self, scope):
        return scope

    def check_redirect_uri(self, redirect_uri):
        return redirect_uri.endswith("/sso/callback")

    def check_client_secret(self, client_secret):
        return client_secret == CLIENT_SECRET

    def check_endpoint_auth_method(self, method, endpoint):
        return method == "client_secret_basic"

    def check_response_type(self, response_type):
        return response_type == "code"

    def check_grant_type(self, grant_type):
        return grant_type == "authorization_code"


class _Code(AuthorizationCodeMixin):
    def __init__(self, text, person, asked):
        self.text, self.person, self.asked = text, person, asked
        self.code_challenge, self.code_challenge_method = asked["code_challenge"], asked["code_challenge_method"]

    def get_redirect_uri(self):
        return self.asked["redirect_uri"]

    def get_scope(self):
        return self.asked["scope"]

    def get_nonce(self):
        return self.asked["nonce"]

    def get_auth_time(self):
        return None

    get_acr = get_amr = get_auth_time


class _Grant(AuthorizationCodeGrant):
    def save_authorization_code(self, code, request):
        self.server.codes[code] = _Code(code, request.user, dict(request.payload.data))

    def query_authorization_code(self, code, client):
        return self.server.codes.get(code)

    def delete_authorization_code(self, authorization_code):
        del self.server.codes[authorization_code.text]

    def authenticate_user(self, authorization_code):
        return authorization_code.person


class _IdTokens(OpenIDCode):
    def __init__(self, provider):
        super().__init__(require_nonce=True)
        self._provider = provider

    def exists_nonce(self, nonce, request):
        return False

    def get_client_claims(self, client):
        """A person's own claims come last, so that a test can spoil the standard ones."""
        return {"iss": self._provider.issuer, "aud": CLIENT_ID} | self._provider.person.claims

    def generate_user_info(self, user, scope, claims):
        return UserInfo(sub=user.subject)
