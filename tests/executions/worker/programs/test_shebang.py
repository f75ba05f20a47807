"""A script's `#!` line says what runs it."""

import pytest

from executions.engine.result import Failure
from executions.worker.programs.job import RefusalError
from tests.executions.worker.programs.rig import ON_THE_HOST, Rig, under
from tests.support.programs import require


@pytest.mark.parametrize("line", ["#!/usr/bin/env -S awk -f", "\ufeff\n#! /usr/bin/env awk -f \r"])
def test_another_interpreter_gets_the_script_its_arguments_and_its_variables(rig, line):
    script = f'{line}\nBEGIN {{ print 6 * 7, ARGV[1], ENVIRON["V"] > "/flow/made" }}'

    rig.output_of(script, args=["${{ inputs.x }}"], env={"V": "${{ inputs.x }}"}, inputs={"x": 'a"; b'})

    assert [(path.name, path.read_text()) for path in rig.folder.iterdir()] == [("made", '42 a"; b a"; b\n')]


@under(*ON_THE_HOST)
@pytest.mark.parametrize(
    "line",
    [
        *("#!/bin/bash", "#!/bin/sh", "#!/bin/sh -", "#!/usr/bin/env bash", "#!/bin/bash --norc -eu"),
        *("#!/usr/bin/env -S bash -e", "#!/usr/bin/env -S -u X A=1 bash", "#!/usr/bin/env -S A=${HOME} bash"),
        "\ufeff#!/bin/bash",
    ],
)
def test_a_shell_still_stops_at_a_failure_and_values_stay_text(rig, line):
    script = line + '\necho ${{ inputs.x }} "$1"\nfalse | true\necho went on'

    assert rig.run(script, args=["one"], inputs={"x": "$(a); b"}).result == Failure("Exited with code 1.")
    assert rig.log == "$(a); b one\n"


@under("none")
def test_a_named_shell_is_the_one_that_runs(rig):
    dash = require("dash", "apt-get install dash")

    assert (
        rig.run(f'#!{dash}\necho "${{BASH_VERSION-none}}"\nfalse\necho went on').result.reason == "Exited with code 1."
    )
    assert rig.log == "none\n"


@under("podman")
@pytest.mark.parametrize("line", ["#!/bin/sh -x", "#!/bin/ash -x"])
def test_an_images_shell_gets_its_flags(rig, line):
    assert rig.run(f"{line}\nfalse\necho went on").result == Failure("Exited with code 1.")
    assert rig.log.endswith("+ false\n")


@pytest.mark.parametrize("program", ["/usr/bin/env pyton", "/opt/bin/pyton", "/opt/bin/zsh"])
def test_a_missing_interpreter_is_named_and_not_retried(rig, program):
    result = rig.run(f"#!{program}\nprint(1)").result

    assert result.reason.startswith(f"The program '{program.split()[-1]}' was not found")
    assert not result.retryable


@under(*ON_THE_HOST)
def test_the_interpreter_may_lie_in_the_flows_folder(rig):
    rig.output_of("""printf '#!/bin/sh\\ntail -n 1 "$1"' > reader; chmod +x reader""")

    assert rig.output_of("#!/flow/reader\nwords\n") == "words\n"


@under("none")
@pytest.mark.parametrize(
    ("script", "message"),
    [
        ("#!/usr/bin/env python3\nprint(${{ inputs.x }})", "Pass the value in `env`"),
        ("#!/usr/bin/env -S -u bash perl\nprint '${{ inputs.x }}'", "run by `perl`"),
        ("#!/bin/${{ inputs.x }}\ntrue", "cannot stand in the `#!` line"),
        ("#!/usr/bin/env\ntrue", "names no program"),
        ("#!/usr/bin/env -S 'perl\ntrue", "open quote"),
    ],
)
def test_what_cannot_be_obeyed_is_refused(rig, script, message):
    with pytest.raises(RefusalError, match=message):
        rig.prepare(script, inputs={"x": "sh"})


def test_a_folder_whose_path_could_be_code_is_not_written_into_a_script(tmp_path):
    with pytest.raises(RefusalError, match="SAYSO_FLOW_DIR"):
        Rig(tmp_path / "it's", sandbox="off").prepare("#!/usr/bin/env python3\nopen('/flow/a')")


@under("none")
def test_the_script_is_shown_and_not_its_file(rig):
    script = "#!/usr/bin/env python3\nprint(1)"

    assert rig.prepare(script, args=["a"]).shown == ("python3", script, "a")
