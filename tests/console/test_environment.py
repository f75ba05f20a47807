"""The single sign-on settings."""

import pytest

from console import environment

COMPLETE = {"ISSUER": "https://provider.test/", "CLIENT_ID": "sayso", "CLIENT_SECRET": "hush"}


def read(monkeypatch, public_url="https://sayso.test", **changes):
    for name, value in (COMPLETE | changes).items():
        monkeypatch.setenv(f"SAYSO_OIDC_{name}", value)
    return environment.oidc(public_url)


def test_nobody_joins_uninvited_unless_domains_are_named(monkeypatch):
    assert read(monkeypatch).join_domains == ()
    assert read(monkeypatch, JOIN_DOMAINS="A.test, b.test,").join_domains == ("a.test", "b.test")


@pytest.mark.parametrize(
    "fault", [{"public_url": ""}, {"CLIENT_SECRET": ""}, {"ISSUER": ""}, {"ISSUER": "http://provider.test"}]
)
def test_half_a_setup_or_an_unencrypted_provider_is_refused(monkeypatch, fault):
    with pytest.raises(environment.SettingError, match="SAYSO_OIDC_ISSUER"):
        read(monkeypatch, **fault)
