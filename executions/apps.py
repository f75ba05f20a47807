from django.apps import AppConfig


class ExecutionsConfig(AppConfig):
    name = "executions"

    def ready(self) -> None:
        from executions.actions.decisions import lapse_votes_of
        from executions.triggers.pausing import pause_triggers_of
        from flows.workspaces.members import standing_changed

        standing_changed.connect(lapse_votes_of)
        standing_changed.connect(pause_triggers_of)
