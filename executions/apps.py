from django.apps import AppConfig


class ExecutionsConfig(AppConfig):
    name = "executions"

    def ready(self) -> None:
        from executions.actions.decisions import lapse_votes_of
        from flows.workspaces.signals import standing_changed

        standing_changed.connect(lapse_votes_of)
