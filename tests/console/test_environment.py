"""Reading the settings."""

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


def test_a_secret_may_come_in_a_file_as_an_editor_saves_it(monkeypatch, tmp_path):
    monkeypatch.setenv("SAYSO_METRICS_TOKEN_FILE", str(file := tmp_path / "token"))
    file.write_bytes(b"\xef\xbb\xbf" + b"t" * 24 + b"\r\n")
    assert environment.token("SAYSO_METRICS_TOKEN") == "t" * 24
    for content, cause in ((b"\n", "is empty"), (b"short", "24 or more"), ("t".encode("utf-16"), "UTF-8")):
        file.write_bytes(content)
        with pytest.raises(environment.SettingError, match=cause):
            environment.token("SAYSO_METRICS_TOKEN")


@pytest.mark.parametrize("text", ["0", "-1", "30d", "1.5"])
def test_a_doubtful_retention_is_refused(monkeypatch, text):
    monkeypatch.setenv("SAYSO_RETENTION_DAYS", text)
    with pytest.raises(environment.SettingError, match="whole number from 1"):
        environment.days("SAYSO_RETENTION_DAYS")


def test_the_client_secret_may_come_in_a_file(monkeypatch, tmp_path):
    (file := tmp_path / "secret").write_text("hush\n")
    assert read(monkeypatch, CLIENT_SECRET="", CLIENT_SECRET_FILE=str(file)).client_secret == "hush"


@pytest.mark.parametrize("text", ["sayso.test", "https://sayso.test/console", "https://[::1"])
def test_a_doubtful_public_url_is_refused(monkeypatch, text):
    monkeypatch.setenv("SAYSO_PUBLIC_URL", text)
    with pytest.raises(environment.SettingError, match="an address with no path"):
        environment.origin("SAYSO_PUBLIC_URL")


@pytest.mark.parametrize(
    ("url", "port", "use_tls", "use_ssl"),
    [
        ("smtp://me:hunter2@mail.test", 587, True, False),
        ("smtps://me:hunter2@mail.test", 465, False, True),
        ("smtp://mail.test?tls=off&from=a+b@x.test", 25, False, False),
        ("smtp://localhost:1025", 1025, False, False),
    ],
)
def test_mail_is_encrypted_unless_it_stays_here_or_is_told_not_to_be(monkeypatch, url, port, use_tls, use_ssl):
    monkeypatch.setenv("SAYSO_EMAIL_URL", url)
    server = environment.mail_server("")
    assert (server.port, server.use_tls, server.use_ssl) == (port, use_tls, use_ssl)


@pytest.mark.parametrize(
    "url",
    [
        "mailto://me:hunter2@mail.test",
        "smtp://me:hunter2/x@mail.test",
        "smtp://me:hunter2@mail.test?tls=off",
        "smtp://me:hunter2@mail.test?form=a@x.test",
        "smtp://me:hunter2@mail.test?from=nobody",
    ],
)
def test_a_doubtful_mail_server_is_refused_without_being_repeated(monkeypatch, url):
    monkeypatch.setenv("SAYSO_EMAIL_URL", url)
    with pytest.raises(environment.SettingError, match="SAYSO_EMAIL_URL") as refusal:
        environment.mail_server("")
    assert "hunter2" not in str(refusal.value)


@pytest.mark.parametrize("fault", [{"APP_TOKEN": ""}, {"BOT_TOKEN": "xapp-1"}, {"API_URL": "http://slack.test/api/"}])
def test_half_a_slack_app_or_an_unencrypted_one_is_refused(monkeypatch, fault):
    for name, value in ({"BOT_TOKEN": "xoxb-1", "APP_TOKEN": "xapp-1"} | fault).items():
        monkeypatch.setenv(f"SAYSO_SLACK_{name}", value)
    with pytest.raises(environment.SettingError, match="SAYSO_SLACK_"):
        environment.slack_app()
