"""A run file's ${NAME}. It is filled in after the file is parsed, so a value stays a value."""

import os
import re
from collections.abc import Sequence
from typing import Any

from tweetgraph.errors import UsageError
from tweetgraph.sources.catalog import is_query

_NAME = r"[A-Za-z_][A-Za-z0-9_]*"
_VARIABLE = re.compile(rf"\$(\$?)\{{({_NAME})\}}")
_SQL_TOKEN = re.compile(
    rf"""--[^\n]*|/\*.*?\*/|'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*"|`[^`]*`|{_VARIABLE.pattern}""",
    re.DOTALL,
)


class Variables:
    def __init__(self, assignments: Sequence[str]) -> None:
        pairs = [assignment.partition("=") for assignment in assignments]
        for name, equals, _ in pairs:
            if not equals or not re.fullmatch(_NAME, name):
                raise UsageError("--set takes NAME=VALUE, with a name of letters, digits and _.")
        self._stated = {name: value for name, _, value in pairs}
        self.from_environment: dict[str, str] = {}
        """Those that have been used."""

    def fill(self, value: Any) -> Any:
        """In every text of a parsed file."""
        if isinstance(value, dict):
            if keys := list(filter(_VARIABLE.search, value)):
                raise UsageError(f"{keys[0]} is a key, and a variable can only be in a value.")
            return {key: self.fill(item) for key, item in value.items()}
        if isinstance(value, list):
            return list(map(self.fill, value))
        if not isinstance(value, str):
            return value
        if is_query(value):
            return _SQL_TOKEN.sub(lambda token: self._in_query(token[0]), value)
        return _VARIABLE.sub(self._value, value)

    def _value(self, found: re.Match[str]) -> str:
        is_escaped, name = found.groups()
        if is_escaped:
            return found[0][1:]
        if name in self._stated:
            return self._stated[name]
        if name not in os.environ:
            raise UsageError(f"{found[0]} is not set. Pass --set {name}=VALUE, or export it.")
        return self.from_environment.setdefault(name, os.environ[name])

    def _in_query(self, token: str) -> str:
        def safe(found: re.Match[str]) -> str:
            value = self._value(found)
            if token[0] in "'\"":  # Spark would expand a $ itself
                return re.sub(r"""['"\\$]""", lambda mark: f"\\u{ord(mark[0]):04x}", value)
            if not re.fullmatch(r"[\w.]+|-[\d.]+" if token[0] == "$" else r"[^`$]*", value):
                raise UsageError(
                    f"{found[0]} is not a name or a number, so in a query it must stand between "
                    "'quotes'."
                )
            return f" {value}" if token[0] == "$" and value[0] == "-" else value  # not `--`

        return token if token[0] in "-/" else _VARIABLE.sub(safe, token)
