"""A step's Python program, and the packages that it needs."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Self

from flows.language.report import LINE_END
from flows.language.suggestions import nearest
from flows.language.wording import quoted, quotes_advice

MAX_REQUIREMENTS = 500
_LONGEST_HEADER = 64 * 1024

_PATH = re.compile(r"""[^\n()'"=#;]*\.py|[\w$.-]*(?:/[\w.-]+)+""")
_COMMENT = re.compile(r"(?:^|\s)#.*")
_OPENING, _CLOSING = "# /// script", "# ///"
_NEARLY_OPENING = re.compile(r"#\s*///\s*script")
_KEYS = ("dependencies", "requires-python")


class DependencyError(Exception):
    """What a program says that it needs cannot be used. The message says why, and what to write."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Python:
    # One of the two: a path among the flow's own files, or the program's text.
    path: str | None = None
    text: str | None = None
    # These two are not in the `repr`, by which a step is known again in another version of its flow.
    requirements: tuple[str, ...] = field(default=(), repr=False)
    # The versions of Python that will do, such as `>=3.12`. Empty for any.
    versions: str = field(default="", repr=False)

    @property
    def needs_packages(self) -> bool:
        """Whether it runs in a virtual environment of its own."""
        return bool(self.requirements or self.versions)

    def requiring(self, written: Iterable[str]) -> Self:
        """Raises DependencyError."""
        every = list(dict.fromkeys([*self.requirements, *written]))
        if len(every) > MAX_REQUIREMENTS:
            raise DependencyError(f"A step may have {MAX_REQUIREMENTS} requirements. List only those that it imports.")
        return replace(self, requirements=tuple(sorted(set(map(_requirement, every)))))

    def with_header_of(self, script: str) -> Self:
        """Add what the script's PEP 723 header asks for. Raises DependencyError."""
        if (header := _header(script)) is None:
            return self
        if len(header) > _LONGEST_HEADER:
            raise DependencyError("The script's header is over 64 KiB. Keep only its packages in it.")
        # Imported here and below, so that other flows do not wait for them.
        import tomllib

        try:
            stated = tomllib.loads(header)
        except (tomllib.TOMLDecodeError, RecursionError) as error:
            raise DependencyError(f"The script's header is not TOML: {error}.{quotes_advice(header)}") from None
        for key in stated:
            if (meant := nearest(key, _KEYS)) not in (None, key):
                raise DependencyError(f"The header's {quoted(key)} is not read. Did you mean `{meant}`?")
        dependencies, tools = stated.get("dependencies", []), stated.get("tool")
        if not (isinstance(dependencies, list) and all(isinstance(each, str) for each in dependencies)):
            raise DependencyError('The header\'s `dependencies` must be a list of text, such as `["httpx>=0.28"]`.')
        # To ignore it would fetch a private package's name from the public index.
        if isinstance(tools, dict) and tools.get("uv"):
            raise DependencyError("A header's `[tool.uv]` is not read, since the server chooses the index. Remove it.")
        return replace(self.requiring(dependencies), versions=_versions(stated.get("requires-python", "")))


def is_path(written: str) -> bool:
    """Whether `python` names a file. Anything else is the program itself."""
    return bool(_PATH.fullmatch(written.strip()))


def is_requirements_file(written: str) -> bool:
    return written.endswith(".txt")


def requirements_in(text: str) -> list[str]:
    """The lines of a requirements file, without comments."""
    return [kept for line in LINE_END.split(text) if (kept := _COMMENT.sub("", line).strip())]


def _header(script: str) -> str | None:
    """A header runs to the last closing line of the comments that follow its opening line."""
    lines = [line.rstrip() for line in LINE_END.split(script)]
    if _OPENING not in lines:
        if any(map(_NEARLY_OPENING.fullmatch, lines)):
            raise DependencyError(
                f"The script's header must start with `{_OPENING}`, with one space on each side of `///`."
            )
        return None
    comments = []
    for line in lines[lines.index(_OPENING) + 1 :]:
        if line != "#" and not line.startswith("# "):
            break
        comments.append(line)
    if _CLOSING not in comments:
        raise DependencyError(f"The script's header never ends. Start each line with `# `, and end with `{_CLOSING}`.")
    end = len(comments) - 1 - comments[::-1].index(_CLOSING)
    if lines.count(_OPENING) > 1:
        raise DependencyError(f"The script has two `{_OPENING}` headers. Keep one.")
    return "\n".join(line[2:] for line in comments[:end])


def _requirement(written: str) -> str:
    from packaging.requirements import InvalidRequirement, Requirement

    try:
        requirement = Requirement(written)
    except (InvalidRequirement, RecursionError):
        raise DependencyError(
            f"{quoted(written)} is not a requirement. Write one package with no options, such as `httpx>=0.28`."
        ) from None
    # uv fills variables into an address, and so would send the index's password wherever that leads.
    if requirement.url or not re.fullmatch(r"[^$@/\\]+", written) or requirement.name.endswith((".whl", ".zip", ".gz")):
        raise DependencyError(f"{quoted(written)} names a place. Packages come from the server's index, by name.")
    return str(requirement)


def _versions(stated: object) -> str:
    from packaging.specifiers import InvalidSpecifier, SpecifierSet

    try:
        return str(SpecifierSet(str(stated)))
    except InvalidSpecifier:
        raise DependencyError('The header\'s `requires-python` must be a range, such as `">=3.11"`.') from None
