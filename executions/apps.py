from django.apps import AppConfig


class ExecutionsConfig(AppConfig):
    name = "executions"

    def ready(self) -> None:
        from executions.actions.decisions import lapse_votes_of, lapse_votes_of_all
        from executions.triggers.pausing import pause_triggers_of
        from flows.workspaces.members import approvers_changed, standing_changed

        approvers_changed.connect(lapse_votes_of_all)
        standing_changed.connect(lapse_votes_of)
        standing_changed.connect(pause_triggers_of)
