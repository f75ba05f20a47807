from executions.coordinator.queue import Queue


def test_another_programs_celery_variables_are_ignored(monkeypatch):
    monkeypatch.setenv("CELERY_BROKER_URL", "memory://")
    monkeypatch.setenv("CELERY_RESULT_BACKEND", "cache+memory://")

    settings = Queue(own := "redis://:password@127.0.0.1:6379/3").app.conf

    assert (settings.broker_read_url, settings.broker_write_url, settings.result_backend) == (own, own, None)
