"""Putting values into shell text so that they stay text.

A scanner finds how each value's place is quoted. It follows what POSIX shells and bash agree on, and trusts no place
after anything that they read differently. Words that the shell reads a second time, as code, are refused however well
they are quoted: bash runs the command in `a[$(command)]` wherever it takes that for arithmetic or a variable's name.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from itertools import dropwhile, pairwise

from executions.worker.programs.filling import Piece
from executions.worker.programs.job import RefusalError
from flows.language.shebang import is_shell

_PLAIN = re.compile(r"[A-Za-z0-9_.,:/@+=%-]+")


_BLANKS = re.compile(r"(?:[ \t]|\\\n)+")
_COMMENT = re.compile(r"#[^\n]*")
_REDIRECTION = re.compile(r"[0-9]*(<<<|<<-|<<|[<>]&|>>|>\||<>|[<>](?!\())|&>>?")
_WORD_END = re.compile(r"[ \t\n;&|()]|[<>](?!\()|\Z")
_SINGLE_QUOTED = re.compile(r"'([^']*)'?")
_DOLLAR_QUOTED = re.compile(r"\$'((?:[^'\\]|\\.)*)'?", re.DOTALL)
_BACKTICKS = re.compile(r"`(?:[^`\\]|\\.)*`?", re.DOTALL)
_SUBSCRIPT_START = re.compile(r"\w*\[")
_BRACKET_OR_QUOTED = re.compile(r"""[][]|\\.|'[^']*'|"(?:[^"\\]|\\.)*\"""", re.DOTALL)
_SPLIT_OPERATOR = re.compile(r"\$\\\n|<(\\\n)+[<(-]|[(>](\\\n)+[(&]")


# Marks a value's place in a script. No script can hold it otherwise.
HOLE = "\0"

_BEFORE_COMMAND = re.compile(
    r"if|then|elif|else|while|until|do|time|coproc|command|builtin|!|\{|-.*|\w+(\[.*\])?\+?=.*", re.DOTALL
)
_CODE_COMMANDS = {"eval", "trap", "alias", "let", "integer", "float", "compgen"}
_NAME_COMMANDS = {"read", "unset", "mapfile", "readarray", "getopts", "wait"}
_DECLARATIONS = {"declare", "typeset", "local", "export", "readonly"}
_EVALUATING_OPTION = re.compile(r"-\w*[inaAEF]\w*")
_NUMERIC_TESTS = {"-eq", "-ne", "-lt", "-le", "-gt", "-ge"}

_SHORT_OPTIONS = re.compile(r"[-+][A-Za-z]+")
_LONG_OPTION = re.compile(r"--[a-z][a-z-]*")
_LONG_OPTIONS_WITH_VALUE = {"--rcfile", "--init-file", "--emulate"}


class UncertainPlaceError(Exception):
    """A value stands where no quoting is sure to keep it text. The message says where, as in "in backticks"."""


class Quoting(Enum):
    BARE = auto()
    SINGLE = auto()
    DOUBLE = auto()


_REFERENCES = {Quoting.BARE: '"${%s}"', Quoting.SINGLE: "'\"${%s}\"'", Quoting.DOUBLE: "${%s}"}


def shell_text(pieces: Sequence[Piece]) -> tuple[str, dict[str, str]]:
    """The script, and the variables in which its values travel."""
    outline = "".join(HOLE if _travels(piece) else piece.text for piece in pieces)
    values = [piece.text for piece in pieces if _travels(piece)]
    if not values:
        return outline, {}
    names = {value: f"SAYSO_VALUE_{number}" for number, value in enumerate(dict.fromkeys(values), start=1)}
    script, *rest = outline.split(HOLE)
    for value, quoting, text in zip(values, _quotings(outline), rest, strict=True):
        script += _REFERENCES[quoting] % names[value] + text
    return script, {name: value for value, name in names.items()}


def is_plain(value: str) -> bool:
    """Whether a value can go into shell text as it is."""
    return bool(_PLAIN.fullmatch(value))


def _travels(piece: Piece) -> bool:
    return piece.is_value and not is_plain(piece.text)


def _quotings(outline: str) -> list[Quoting]:
    try:
        return quoting_of_holes(outline)
    except UncertainPlaceError as place:
        raise RefusalError(
            f"The script has a value {place}, where it might not stay text. Pass it in env and use that variable."
        ) from None


def quoting_of_holes(script: str) -> list[Quoting]:
    """How each HOLE is quoted, in order. Raises UncertainPlaceError unless all are certain."""
    scanner = _Scanner(script)
    if split := _SPLIT_OPERATOR.search(script):
        scanner.forbid(split.start(), len(script), "after an operator that is split over two lines")
    try:
        scanner.commands(nested=False)
    except RecursionError:
        raise UncertainPlaceError("in a script that is nested too deeply to follow") from None
    return scanner.quotings


@dataclass(frozen=True, slots=True)
class _HereDocument:
    delimiter: str
    strips_tabs: bool
    joins_lines: bool


@dataclass(slots=True)
class _Commands:
    """The state of the whole script, or of one `$(…)` in it."""

    nested: bool
    open_parentheses: int = 0
    words: list[str] = field(default_factory=list)
    command_start: int = 0
    # Here-documents that were announced on the current line; their text starts on the next.
    here_documents: list[_HereDocument] = field(default_factory=list)

    def end_command(self) -> None:
        check_command(self.words[self.command_start :])
        self.command_start = len(self.words)


class _Scanner:
    """Each method reads one construct from `position` on. Those that read part of a word return it without quotes."""

    def __init__(self, script: str) -> None:
        self.script = script
        self.position = 0
        self.quotings: list[Quoting] = []

    def forbid(self, start: int, end: int, place: str) -> None:
        if HOLE in self.script[start:end]:
            raise UncertainPlaceError(place)

    def commands(self, *, nested: bool) -> None:
        state = _Commands(nested)
        while self._has_more() and not (nested and not state.open_parentheses and self._at(")")):
            self._token(state)
        state.end_command()
        check_conditionals(state.words)
        if state.here_documents:
            self._distrust_the_rest("an unfinished here-document")

    def _token(self, state: _Commands) -> None:
        if self._take(_BLANKS):
            return
        if self._at("#"):
            self._comment()
        elif self._at("(("):
            self._arithmetic()
        elif redirection := self._take(_REDIRECTION):
            self._redirection_target(redirection[1], state)
        elif _WORD_END.match(self.script, self.position):
            self._separator(state)
        else:
            self._command_word(state)

    def _comment(self) -> None:
        if self.script.endswith(("(", "|", ")"), 0, self.position):
            self._distrust_the_rest("a # that may be part of a pattern")
        self._holes(self._expect(_COMMENT)[0], Quoting.BARE)

    def _separator(self, state: _Commands) -> None:
        character = self._advance()
        state.end_command()
        state.open_parentheses += (character == "(") - (character == ")")
        while character == "\n" and state.here_documents:
            self._here_document(state.here_documents.pop(0), nested=state.nested)

    def _command_word(self, state: _Commands) -> None:
        self._check_subscript()
        word = self._word()
        if word == "case" and state.nested:
            # The patterns of a `case` end in a `)` that closes nothing.
            self._distrust_the_rest("a case statement inside $(…)")
        state.words.append(word)

    def _check_subscript(self) -> None:
        """The index in `name[index]=…` is arithmetic, and may hold blanks."""
        if not _SUBSCRIPT_START.match(self.script, self.position):
            return
        depth = 0
        for found in _BRACKET_OR_QUOTED.finditer(self.script, self.position):
            depth += (found[0] == "[") - (found[0] == "]")
            if depth == 0:
                if self.script.startswith(("=", "+="), found.end()):
                    self.forbid(self.position, found.end(), "in an array's index")
                return

    def _redirection_target(self, operator: str | None, state: _Commands) -> None:
        self._take(_BLANKS)
        start = self.position
        target = self._word()
        if operator in ("<&", ">&"):
            self.forbid(start, self.position, f"after {operator}")
        elif operator in ("<<", "<<-"):
            self.forbid(start, self.position, "in a here-document")
            typed = self.script[start : self.position]
            if re.search(r"[$`\n]", typed):
                self._distrust_the_rest("a here-document with an unusual delimiter")
            state.here_documents.append(_HereDocument(target, operator == "<<-", joins_lines=typed == target))

    def _here_document(self, document: _HereDocument, *, nested: bool) -> None:
        start = self.position
        delimiter = ("^\t*" if document.strips_tabs else "^") + re.escape(document.delimiter)
        last_line = re.compile(delimiter + r"$\n?", re.MULTILINE).search(self.script, start)
        body = self.script[start : last_line.start() if last_line else None]
        self.position = last_line.end() if last_line else len(self.script)
        self.forbid(start, self.position, "in a here-document")
        # Some shells also end it at a delimiter made of joined lines or, inside `$(…)`, at one that more text follows.
        lines = body.replace("\\\n", "") if document.joins_lines else body
        ends_sooner = re.search(delimiter if nested else delimiter + r"\n", lines, re.MULTILINE)
        if ends_sooner or (document.joins_lines and body.endswith("\\\n")):
            self._distrust_the_rest("a here-document whose end is unclear")

    def _word(self) -> str:
        text = ""
        while not _WORD_END.match(self.script, self.position):
            if self._at("<(", ">(", "=("):
                text += self._nested_commands()
            else:
                text += self._unquoted_part()
        return text

    def _unquoted_part(self) -> str:
        if self._at("'"):
            return self._holes(self._expect(_SINGLE_QUOTED)[1], Quoting.SINGLE)
        if self._at("$'"):
            return self._dollar_quoted()
        if self._at('"'):
            return self._double_quoted()
        return self._part(Quoting.BARE)

    def _dollar_quoted(self) -> str:
        found = self._expect(_DOLLAR_QUOTED)
        self.forbid(*found.span(), "in $'…'")
        if "'" in found[1]:
            self._distrust_the_rest(r"a \' in $'…'")
        return found[1]

    def _double_quoted(self) -> str:
        self._advance()
        text = ""
        while self._has_more() and not self._at('"'):
            text += self._part(Quoting.DOUBLE)
        self._advance()
        return text

    def _part(self, quoting: Quoting) -> str:
        if self._at("\\"):
            return self._escape(quoting)
        if self._at("$"):
            return self._dollar(quoting)
        if backticks := self._take(_BACKTICKS):
            self.forbid(*backticks.span(), "in backticks")
            return backticks[0]
        return self._holes(self._advance(), quoting)

    def _escape(self, quoting: Quoting) -> str:
        escaped = self._advance(2)[1:]
        if escaped == HOLE:
            raise UncertainPlaceError("right after a backslash")
        if escaped == "\n":
            return ""
        return escaped if quoting is Quoting.BARE or escaped in '$`"\\' else "\\" + escaped

    def _dollar(self, quoting: Quoting) -> str:
        start = self.position
        if self._at("$" + HOLE):
            raise UncertainPlaceError("right after a $")
        if self._at("$(("):
            self._advance()
            self._arithmetic()
        elif self._at("$("):
            self._nested_commands()
        elif self._at("${"):
            self._parameter(quoting)
        elif self._at("$[", "$$(", "$${", "$$'"):
            self._distrust_the_rest(self._advance(2))
        else:
            self._advance(2 if self._at("$$") else 1)
        return self.script[start : self.position]

    def _nested_commands(self) -> str:
        start = self.position
        self._advance(2)
        self.commands(nested=True)
        self._advance()
        return self.script[start : self.position]

    def _parameter(self, quoting: Quoting) -> None:
        start = self.position
        self._advance(2)
        if self._at(" ", "\t", "\n", "|"):
            self._distrust_the_rest("${ …; }")
        while self._has_more() and not self._at("}"):
            if quoting is Quoting.DOUBLE and self._at("'"):
                self._distrust_the_rest('a \' inside "${…}"')
            if self._at('"') or quoting is Quoting.BARE:
                self._unquoted_part()
            else:
                self._part(quoting)
        self._advance()
        self.forbid(start, self.position, "in ${…}")

    def _arithmetic(self) -> None:
        start = self.position
        self._advance(2)
        depth = 0
        while self._has_more() and not (depth == 0 and self._at(")")):
            depth += self._at("(") - self._at(")")
            if self._at("'", '"', " #", "\t#", "\n#"):
                self._distrust_the_rest("a quote or a comment in arithmetic")
            self._part(Quoting.DOUBLE)
        self.forbid(start, self.position, "in arithmetic")
        if not self._at("))"):
            self._distrust_the_rest("a (( that is not arithmetic")
        self._advance(2)

    def _distrust_the_rest(self, construct: str) -> None:
        self.forbid(self.position, len(self.script), f"after {construct}, which shells read in different ways")

    def _holes(self, text: str, quoting: Quoting) -> str:
        self.quotings += [quoting] * text.count(HOLE)
        return text

    def _has_more(self) -> bool:
        return self.position < len(self.script)

    def _at(self, *prefixes: str) -> bool:
        return self.script.startswith(prefixes, self.position)

    def _advance(self, count: int = 1) -> str:
        text = self.script[self.position : self.position + count]
        self.position += len(text)
        return text

    def _take(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        if found := pattern.match(self.script, self.position):
            self.position = found.end()
        return found

    def _expect(self, pattern: re.Pattern[str]) -> re.Match[str]:
        found = self._take(pattern)
        assert found
        return found


def check_command(words: Sequence[str]) -> None:
    """Check the words of one simple command, without their quotes and without redirections."""
    if words and words[0] == "function":
        words = words[2:]
    name, *arguments = list(dropwhile(_BEFORE_COMMAND.fullmatch, words)) or [""]
    if name in _CODE_COMMANDS | _NAME_COMMANDS:
        _forbid(arguments, f"in an argument of {name}")
    elif name in _DECLARATIONS:
        _check_declaration(name, arguments)
    elif name in ("test", "[", "printf"):
        _forbid([word for option, word in pairwise(arguments) if option == "-v"], "as a variable's name")
    for start in range(len(words)):
        if index := script_index(words[start:]):
            _forbid([words[start + index]], "in the script of another shell")


def check_conditionals(words: Sequence[str]) -> None:
    """Check each `[[ … ]]` in a run of commands. One can span lines, `&&` and parentheses."""
    inside = False
    for before, word in pairwise(words):
        inside = before == "[[" or (inside and before != "]]")
        if inside and (before in _NUMERIC_TESTS or word in _NUMERIC_TESTS):
            _forbid([before, word], "in a comparison of numbers in [[ … ]]")
        elif inside and before == "-v":
            _forbid([word], "as a variable's name")


def _check_declaration(name: str, arguments: Sequence[str]) -> None:
    _forbid([word.partition("=")[0] for word in arguments], "as a variable's name")
    for option in filter(_EVALUATING_OPTION.fullmatch, arguments):
        _forbid(arguments, f"in an argument of {name} {option}")


def _forbid(words: Sequence[str], place: str) -> None:
    if any(HOLE in word for word in words):
        raise UncertainPlaceError(place)


def script_index(argv: Sequence[str]) -> int | None:
    """Find a shell's script: the first argument after the options, if `-c` is among them. It need not follow `-c`."""
    if not argv or not is_shell(argv[0]):
        return None
    index, takes_script = 1, False
    while index < len(argv):
        word = argv[index]
        if _SHORT_OPTIONS.fullmatch(word):
            takes_script |= "c" in word
            index += 1 + word.lower().count("o")  # `-o pipefail`, `-O extglob`
        elif _LONG_OPTION.fullmatch(word):
            index += 2 if word in _LONG_OPTIONS_WITH_VALUE else 1
        else:
            index += word in ("-", "--")
            break
    return index if takes_script and index < len(argv) else None
