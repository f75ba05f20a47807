"""A value in shell text stays text. In these scripts, § marks the value's place."""

import os
import re
import subprocess

import pytest
from hypothesis import HealthCheck, given, seed, settings
from hypothesis import strategies as st

from executions.worker.programs.filling import Piece
from executions.worker.programs.job import RefusalError
from executions.worker.programs.shell_text import shell_text
from tests.support.programs import require

# Runs a command if it is ever read as code, in quotes or not, or as arithmetic, or as a variable's name.
NASTY = "a[$(touch ran)] `touch ran` ';touch ran;' \";touch ran;\" \ntouch ran\n * \\"


def fill(script, value):
    first, *rest = script.split("§")
    pieces = [Piece(first, is_value=False)]
    for text in rest:
        pieces += [Piece(value, is_value=True), Piece(text, is_value=False)]
    return shell_text(pieces)


@pytest.fixture(params=["bash", "dash", "busybox"])
def shell(request):
    return request.param


@pytest.fixture
def output(tmp_path):
    (tmp_path / "a file for * to match").touch()

    def output(shell, script, value):
        program = require(shell, f"apt-get install {shell}")
        text, variables = fill(script, value)
        argv = [program, *(["sh"] if shell == "busybox" else []), "-c", text]
        env = {"PATH": os.defpath} | variables
        done = subprocess.run(argv, env=env, cwd=tmp_path, input=b"", capture_output=True, timeout=60)
        assert not (tmp_path / "ran").exists(), text
        return done.stdout.decode(errors="replace")

    return output


def test_a_plain_value_goes_in_as_it_is_even_where_others_cannot():
    assert fill("echo § $((§ + 1)) `§`", "a_Z.9,:/@+=%-")[0] == "echo § $((§ + 1)) `§`".replace("§", "a_Z.9,:/@+=%-")


@pytest.mark.parametrize("value", ["", "é", "a b", "a\n", "~"])
def test_any_other_travels_in_one_variable(value):
    assert fill("echo § '§' \"§\"", value) == (
        """echo "${SAYSO_VALUE_1}" ''"${SAYSO_VALUE_1}"'' "${SAYSO_VALUE_1}\"""",
        {"SAYSO_VALUE_1": value},
    )


def test_different_values_get_different_variables():
    assert shell_text([Piece("a b", is_value=True), Piece("", is_value=True)]) == (
        '"${SAYSO_VALUE_1}""${SAYSO_VALUE_2}"',
        {"SAYSO_VALUE_1": "a b", "SAYSO_VALUE_2": ""},
    )


# Whole commands that print nothing, with marks that a careless scanner would take for quotes or comments.
DISTRACTIONS = [
    "# it's \"a `comment` $( §",
    ': a#\'b\' \\\' \\" \\# $# $$ ${#PATH} ${PATH#*/} "\'" \'"\' \'\\\' "\\\\" "\\""',
    ": <<EOF\nit's \"text\n EOF\nEOF",
    ": <<'A' <<-\"B\" # it's\n`$(\\\nA\n\t'\n\tB",
    ": <<\\E\\ F\n'\nE F",
    ": <<EOF\none \\\ntwo'\nEOF",
    ': "$(cat <<EOF\nit is )\nEOF\n)"',
    ": $((1 << 2)) $(( (1 + 2) * $(echo 3) ))",
    ': `echo "\'"` "`echo \\`echo a\\``"',
    ': ${U:-\'}\'} "${U:-"}"}" ${U:-$(echo })} ${U:-a #b}',
    ": $'a\\n\"' \"$'\"",
    ": $(echo ')' # it's )\n) $( (echo) )#'a'",
    "case § in a) ;; (b|§) ;; esac",
    "f() { x=§; export y=§; }; f",
    ": a\\\n#'b' \\\n # it's",
    "[ § = a ] || [ -n § ] 2>/dev/null >&2",
]
# A word, and the one argument that it must become.
WORDS = [
    ("§", "§"),
    ("'§'", "§"),
    ('"§"', "§"),
    ("a§§b", "a§§b"),
    ("a#§", "a#§"),
    ("'$§\\§\"§'", '$§\\§"§'),
    ('"\\$§\\\\§\'§\\"§"', "$§\\§'§\"§"),
    ("\\$§\\\\§\\'§", "$§\\§'§"),
    ('$U§"$U§${U}§"', "§§§"),
    ("\\\n§", "§"),
    ('"\n# §"', "\n# §"),
]


def substituted(word):
    return f'"$(printf %s. {word[0]})"', word[1] + "."


def concatenated(words):
    return "".join(word[0] for word in words), "".join(word[1] for word in words)


words = st.recursive(
    st.sampled_from(WORDS),
    lambda inner: inner.map(substituted) | st.lists(inner, min_size=2, max_size=3).map(concatenated),
    max_leaves=4,
)
values = st.sampled_from(["", NASTY, "*", "-n x", "EOF\n"]) | st.text("a $`'\"\\\n\t;&|<>(){}[]*?!#~é", max_size=8)
with_fixtures = settings(suppress_health_check=list(HealthCheck))


@pytest.mark.parametrize("distraction", DISTRACTIONS)
def test_each_place_after_each_distraction(output, shell, distraction):
    script = f"{distraction}\nprintf '<%s>' {' '.join(word for word, _ in WORDS)}"

    assert output(shell, script, NASTY) == "".join(f"<{text}>" for _, text in WORDS).replace("§", NASTY)


@seed(1)
@settings(with_fixtures, max_examples=80)
@given(lines=st.lists(st.tuples(st.sampled_from(DISTRACTIONS), words), min_size=1, max_size=3), value=values)
def test_a_value_arrives_as_it_is(output, shell, lines, value):
    script = "".join(f"{distraction}\nprintf '<%s>' {word}\n" for distraction, (word, _) in lines)

    assert output(shell, script, value) == "".join(f"<{text}>" for _, (_, text) in lines).replace("§", value)


FRAGMENTS = [
    *("§", "§", "§", " ", " ", "\n", "'", '"', "\\", "$", "#", "`", "$(", "(", ")", "${U:-", "}", "$'", "$((", "))"),
    *("((", "$[", "[", "]", "]=1", "[[ ", " -eq 1", " ]]", "-v ", "<<E", "\nE\n", ";", "let ", "a", "=", "\\\n"),
    *("; printf '<%s>' ", '"$(printf %s ', ')"', "case a in a) ", ";; esac"),
]


def may_substitute_bare(script):
    """The quote before a `$(` opens a string only if it does not close one."""
    befores = (script[: found.start()] for found in re.finditer(r"\$\(", script))
    return any(not before.endswith('"') or before.count('"') % 2 == 0 for before in befores)


@seed(2)
@settings(with_fixtures, max_examples=400)
@given(before=st.lists(st.sampled_from(FRAGMENTS), max_size=6), after=st.lists(st.sampled_from(FRAGMENTS), max_size=4))
def test_in_any_text_a_value_is_refused_or_acts_like_a_plain_one(output, shell, before, after):
    script = "".join(["printf '<%s>' ", *before, "§", *after])
    # The output of a bare `$(…)` is split and matched against files, because the script says so.
    value = re.sub(r"[\s*?\[\\]", "", NASTY) if may_substitute_bare(script) else NASTY
    try:
        printed = output(shell, script, f"%{NASTY}%")
    except RefusalError:
        return
    if value != NASTY:
        printed = output(shell, script, f"%{value}%")
    # A process id differs from run to run.
    if "$$" not in script:
        assert printed.replace(value, "+") == output(shell, script, "%+%")


@pytest.mark.parametrize(
    "script",
    [
        "[[ § == § && 1 -eq 1 ]] && printf %s §",
        "[ § -eq 1 ] || printf %s §",
        "read -rd '' line <<< §; printf %s \"${line%\\\\*}\\\\\"",
        'a=(1 §); a[0]=§; printf %s "${a[1]}"',
        'f() { local -r x=§; printf %s "$x"; }; f',
        "cat <(printf %s §)",
        'for ((i = 0; i < 1 << 1; i += 2)); do printf -v x %s §; done; printf %s "$x"',
        "sh -c 'printf %s \"$1\"' sh §",
        'printf %s $"§"',
    ],
)
def test_places_that_only_bash_has(output, script):
    assert output("bash", script, NASTY) == NASTY


@pytest.mark.parametrize(
    ("script", "place"),
    [
        ("cat <<EOF\n§\nEOF", "in a here-document"),
        ("cat <<'EOF'\n§\nEOF", "in a here-document"),
        ("cat <<A <<B\nA\n§\nB", "in a here-document"),
        ("cat <<§", "in a here-document"),
        ('echo "`echo §`"', "in backticks"),
        ("echo $((§ + 1))", "in arithmetic"),
        ('echo "$(( $(echo §) ))"', "in arithmetic"),
        ("if ((§ > 1)); then :; fi", "in arithmetic"),
        ("for((i=§;;)); do :; done", "in arithmetic"),
        ("echo $[§]", "after $["),
        ("echo ${x:-§}", "in ${…}"),
        ('echo "${x:§}"', "in ${…}"),
        ("echo $'§'", "in $'…'"),
        ("echo \\§", "right after a backslash"),
        ('echo "\\§"', "right after a backslash"),
        ("echo $§", "right after a $"),
        ('echo "$§"', "right after a $"),
        ("[[ § -eq 1 ]]", "in a comparison of numbers"),
        ('if [[ a && (\n1 -lt "$(echo §)") ]]; then :; fi', "in a comparison of numbers"),
        ("[[ -v § ]]", "as a variable's name"),
        ("printf -v § x", "as a variable's name"),
        ("export §=1", "as a variable's name"),
        ("a[1 + §]=x", "in an array's index"),
        ('a=(["]" §]=x)', "in an array's index"),
        ("let n=§", "in an argument of let"),
        ("if X=1 2>log command 'eval' echo §; then :; fi", "in an argument of eval"),
        ("function f { trap 'rm §' EXIT; }", "in an argument of trap"),
        ("IFS= read -r §", "in an argument of read"),
        ("declare -ai n=(§)", "in an argument of declare -ai"),
        ("timeout 5 bash -ec 'echo §'", "in the script of another shell"),
        ("echo >&§", "after >&"),
        ("echo $'\\'' §", "after a \\' in $'…'"),
        ('echo "${x:-\'}" §', "after a ' inside"),
        ('echo "$(case a in a) echo §;; esac)"', "after a case statement"),
        ("echo $((echo a) ) §", "after a (( that is not arithmetic"),
        ("echo $\\\n((§))", "after an operator that is split"),
        ("cat <<EOF\na\\\nEOF\n§\nEOF", "after a here-document whose end is unclear"),
        ("echo $(cat <<EOF)\n§\nEOF", "after an unfinished here-document"),
        pytest.param("$(" * 2000 + "§", "in a script that is nested too deeply", id="deep"),
    ],
)
def test_an_uncertain_place_is_refused(script, place):
    with pytest.raises(RefusalError, match="Pass it in env") as refusal:
        fill(script, "a b")

    assert f"a value {place}" in str(refusal.value)


def test_what_shells_disagree_on_matters_only_before_a_value():
    assert fill("echo §; echo $'\\''", "")[0] == "echo \"${SAYSO_VALUE_1}\"; echo $'\\''"
