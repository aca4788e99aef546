"""Options, each declared once as a dataclass field with its type, default and help.

The command line, run files and the library all fill in the same classes, so a value is converted
and refused in the same way whichever way it came. An alias in a field's annotation must be a
plain assignment, since `get_args` does not see through a `type` statement.
"""

from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from dataclasses import MISSING, Field, dataclass, fields
from functools import cache
from os import PathLike, fspath
from types import UnionType
from typing import Any, ClassVar, Literal, Self, Union, get_args, get_origin

from tweetgraph.errors import UnusedArgument, UsageError, require_choice


@dataclass(frozen=True)
class Option:
    """Goes in a field's annotation: `damping: Annotated[float, Option("...")] = 0.85`."""

    help: str
    metavar: str | None = None
    flag: str | None = None
    """Its name on the command line and in a run file, if that is not the field's."""
    repeats: bool = False
    is_path: bool = False
    section: ClassVar[str] = "Options"


class Reading(Option):
    section = "Reading"


class Writing(Option):
    section = "Output"


class Running(Option):
    section = "Running"


@dataclass(frozen=True)
class Parameter:
    name: str
    flag: str
    kind: type
    """bool, int, float or str."""
    choices: tuple[str, ...]
    default: Any
    option: Option

    @classmethod
    def of(cls, field: Field[Any]) -> Parameter:
        declared, option = get_args(field.type)
        members = get_args(declared) if get_origin(declared) in (Union, UnionType) else [declared]
        kind = str if str in members else next((m for m in members if m in _WANTED), str)
        choices = next((get_args(m) for m in members if get_origin(m) is Literal), ())
        flag = option.flag or field.name.replace("_", "-")
        return cls(field.name, flag, kind, choices, field.default, option)

    @property
    def is_required(self) -> bool:
        return self.default is MISSING

    @property
    def metavar(self) -> str:
        usual = {bool: "", int: "N", float: "X", str: "TEXT"}[self.kind]
        return self.option.metavar or "|".join(self.choices) or usual

    def converted(self, value: Any) -> Any:
        if self.option.repeats:
            return tuple(map(self._one, listed(value)))
        return None if value is None and self.default is None else self._one(value)

    def _one(self, value: Any) -> Any:
        value = fspath(value) if isinstance(value, PathLike) else value
        if self.choices:
            require_choice(f"--{self.flag}", value, self.choices)
        is_single = isinstance(value, str) or not isinstance(value, Iterable | None)
        if is_single and self.kind is bool and value in (True, False):
            return bool(value)
        if is_single and self.kind is bool and value in ("true", "false"):  # from a variable
            return value == "true"
        if is_single and self.kind is not bool and not isinstance(value, bool):
            with suppress(ValueError):
                return self.kind(str(value))
        raise UsageError(f"--{self.flag} takes {_WANTED[self.kind]}, not {str(value)[:100]!r}.")


_WANTED = {bool: "true or false", int: "a whole number", float: "a number", str: "one text or id"}


def listed(given: Any) -> list[Any]:
    """The values of an option that repeats, which may be given as one value or none."""
    if isinstance(given, Iterable) and not isinstance(given, str | bytes | Mapping):
        return list(given)
    return [] if given is None else [given]


@dataclass(frozen=True)
class Options:
    """A subclass adds its own checks in `__post_init__`, after calling this one."""

    def __post_init__(self) -> None:
        for parameter in self.parameters():
            value = parameter.converted(getattr(self, parameter.name))
            object.__setattr__(self, parameter.name, value)

    @classmethod
    @cache
    def parameters(cls) -> tuple[Parameter, ...]:
        return tuple(Parameter.of(field) for field in fields(cls) if _is_option(field))

    @classmethod
    def among(cls, values: Mapping[str, Any]) -> Self:
        """From those of the values that are its own."""
        for parameter in cls.parameters():
            if parameter.is_required and parameter.name not in values:
                raise UsageError(f"--{parameter.flag} is needed. {parameter.option.help}")
        return cls(**{p.name: values[p.name] for p in cls.parameters() if p.name in values})

    def require_inputs(self, given: Collection[str]) -> None:
        """A check that depends on which options name an input, as a file or as a table."""

    def refuse(self, names: Collection[str], reason: str) -> None:
        """Raise if one of these has been given."""
        for parameter in self.parameters():
            if parameter.name in names and getattr(self, parameter.name) != parameter.default:
                raise UnusedArgument(f"--{parameter.flag} {reason}.")


def _is_option(field: Field[Any]) -> bool:
    return any(isinstance(note, Option) for note in get_args(field.type))
