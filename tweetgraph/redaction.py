"""Keep passwords out of everything that is printed or stored."""

import re
from collections.abc import Mapping

_SECRET = r"(?:secret|passw(?:or)?d|token|access[._]?key|account[._]key|signature|jaas)"
_SECRET_KEY = re.compile(_SECRET, re.IGNORECASE)
_IN_URL = re.compile(r"(://[^\s/:@]*:)(?!\d{1,5}/)\S+(?=@)")  # a port is no password
_ASSIGNED = re.compile(
    rf"""((?:{_SECRET}[\w.-]{{0,80}}|\bsig|\bpwd|\bauthorization)=)("[^"]*"|'[^']*'|[^\s;&'"]+)""",
    re.IGNORECASE,
)
_SHORTEST = 4  # a shorter one would be found in every message
_HIDDEN = "***"
_known: set[str] = set()


def remember_secrets(settings: Mapping[str, str]) -> None:
    """Spark and its connectors quote a setting in their errors, without its key."""
    for key, value in settings.items():
        found = [match[2].strip("\"'") for match in _ASSIGNED.finditer(value)]
        found += [match[0].removeprefix(match[1]) for match in _IN_URL.finditer(value)]
        if _SECRET_KEY.search(key) and value.lower() not in ("true", "false"):
            found.append(value)
        _known.update(secret for secret in found if len(secret) >= _SHORTEST)


def redacted(text: str) -> str:
    for secret in sorted(_known, key=len, reverse=True):
        text = text.replace(secret, _HIDDEN)
    return _ASSIGNED.sub(rf"\1{_HIDDEN}", _IN_URL.sub(rf"\1{_HIDDEN}", text))
