"""What to write for a word of GitHub Actions, Kestra, Argo or Airflow, where it takes more than another name.

A word that only needs another name is among its field's `mistaken_for`.
"""


def _by_word(sentences: dict[str, str]) -> dict[str, str]:
    return {word: sentence for words, sentence in sentences.items() for word in words.split()}


_TIMEOUT = {
    "timeout-minutes execution_timeout dagrun_timeout": "Write `timeout_seconds`, and give the time in seconds.",
}
_HANDLER = {
    "errors on_failure on_failure_callback": "Add a step with `run_on: failure` that needs the steps to watch.",
    "finally onExit post": "Add a step with `run_on: always` that needs the steps before it.",
}
_PAST_TIMES = {
    "catchup start_date": "A schedule begins when it is saved. Of the times that it misses, only the latest runs.",
}
_ANY_PLACE = {
    "working-directory workingDir workdir cwd dir": "Write `working_dir` under the `template` of a run step.",
    "shell interpreter": "A `script` runs in bash. For another program, give it a `#!` line, or use `command`.",
    "runs-on taskRunner nodeSelector queue pool": "Give a step a `runner` to run it on another machine.",
    "secrets envFrom": "A step reads a secret in its `env`, as in `KEY: ${{ secrets.KEY }}`.",
    "permissions": "Roles say who may start a flow. To hold a step back, let it need an approval step.",
}

IN_A_PROGRAM = _by_word(_ANY_PLACE | {"commands": "Write them as the lines of one `script`."})
IN_A_STEP = _by_word(
    _ANY_PLACE
    | _TIMEOUT
    | _HANDLER
    | {
        "name displayName": "A step has an `id`. Put words for people in `description`.",
        "run commands bash_command": "Write `kind: run`, and the shell text as `script` under `template`.",
        "container containerImage": "Write `kind: run`, and name the `image` under `template`.",
        "uses templateRef": "Write `kind: run` to run a program, or `kind: flow` to run another flow.",
        "with arguments params": "A program takes values in `args` or `env`, and a child flow in `inputs`.",
        "strategy matrix for_each withItems withParam expand": (
            "To run once for each item, give a step that runs a program, a request, an agent or a flow a `for_each`."
        ),
        "continue-on-error continueOn allowFailure allow_failure": (
            "Nothing goes on past an approval that was not given. To act on a denial, use `run_on: failure`."
        ),
        "retry_delay": "Write `backoff_seconds` under `retry`.",
        "outputs": 'A program sets its outputs itself, as in `echo "key=value" >> "$SAYSO_OUTPUTS"`.',
        "artifacts inputFiles outputFiles": "Steps share the folder `/flow`, so a later one finds the files there.",
        "suspend": "Write `kind: approval` to wait for a person, or `kind: sleep` to wait for a time.",
        "steps tasks": "Steps do not nest. List them all under `spec.steps`, and order them with `needs`.",
        "disabled": "Write `when: false`.",
        "skip_failures": "Write `max_failed`, the number of items that may fail.",
        "file upload multipart": "A request cannot send a file. Send it from a run step, such as with `curl`.",
    }
)
IN_A_FLOW = _by_word(
    _ANY_PLACE
    | _TIMEOUT
    | _HANDLER
    | _PAST_TIMES
    | {
        "env variables defaults default_args pluginDefaults": (
            "Each step has its own settings. Share them with a YAML anchor, or read the workspace's as `vars.NAME`."
        ),
        "entrypoint templates dag": "List the work under `steps`, and order it with `needs`.",
        "max_active_runs synchronization": "Write `limit` under `concurrency`.",
        "fail-fast": "Write `on_failure: stop` or `on_failure: continue`.",
    }
)
IN_A_CONCURRENCY = _by_word({"cancel-in-progress behavior": "Later executions always wait for their turn."})
IN_A_TRIGGER = _by_word(
    _PAST_TIMES
    | {
        "push pull_request": "Write a `webhook` name with a `secret`, and choose the events with `when`.",
        "workflow_dispatch": "Every flow can be started by hand, with no trigger.",
        "type id": "A trigger is a schedule if it has `cron`, and a webhook if it has `webhook`.",
    }
)
# Values of a choice, such as an input's `type`.
OUR_VALUES = _by_word(
    {
        "string str choice select": "text",
        "int": "integer",
        "float decimal": "number",
        "bool": "boolean",
        "object array list": "json",
    }
)
