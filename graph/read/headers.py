"""Which columns hold the follower, the followed user and the weight."""

import re
from dataclasses import dataclass

from tweetgraph.errors import InputError, UsageError
from tweetgraph.files.head import plain_name

SOURCE_NAMES = {"source", "src", "from", "follower"}
TARGET_NAMES = {"target", "dst", "to", "followee", "followed", "following", "dest", "destination"}
WEIGHT_NAMES = ("weight", "cost", "distance", "count")
# A first column with one of these names is seldom a user.
_OTHER_NAMES = {"", "index", "row", "edge", "type", "date", "time", "timestamp", "createdat"}


@dataclass(frozen=True)
class Columns:
    src: int = 0
    dst: int = 1
    weight: int | None = None


def role_name(name: str) -> str:
    """`fromnodeid` and `sourceuser` say no more than `from` and `source`."""
    return re.sub(r"(?<=.)(node|user|vertex)?(id|name|screenname)?$", "", name, count=1)


def _role_names(header: list[str]) -> list[str]:
    return [role_name(plain_name(name)) for name in header]


def parse_columns_option(option: str | None) -> list[str]:
    wanted = [part.strip() for part in option.split(",")] if option is not None else []
    is_wellformed = len(wanted) in (2, 3) and len(set(wanted)) == len(wanted)
    if option is not None and not (is_wellformed and all(part.strip("0") for part in wanted)):
        raise UsageError(
            f"--columns is SRC,DST[,WEIGHT], names or positions from 1: not {option!r}."
        )
    return wanted


def is_known_header(cells: list[str], wanted: list[str]) -> bool:
    if named := {plain_name(part) for part in wanted if not part.isdecimal()}:
        return named <= set(map(plain_name, cells))
    roles = set(_role_names(cells))
    return bool(roles & SOURCE_NAMES and roles & TARGET_NAMES)


def choose_columns(
    file: str, header: list[str] | None, width: int, wanted: list[str], *, weighted: bool
) -> Columns:
    listing = f"Its columns are {', '.join(header)}." if header else f"It has {width} columns."
    if wanted:
        chosen = [_position(part, header, width) for part in wanted]
        if None in chosen:
            missing = wanted[chosen.index(None)]
            raise InputError(f"{file} has no column {missing}, which --columns names. {listing}")
    elif header is None:
        chosen = [0, 1]
    elif not (chosen := list(_ends_by_name(header))):
        raise InputError(
            f"{file}: the header does not say who follows whom. {listing} "
            "Pass --columns FOLLOWER,FOLLOWED."
        )
    src, dst, *weight = (position for position in chosen if position is not None)
    if not weighted:
        return Columns(src, dst)
    if not weight and header:
        names = [plain_name(name) for name in header]
        weight = [at for at, name in enumerate(names) if name in WEIGHT_NAMES and at not in chosen]
    elif not weight and width > 2 and 2 not in chosen:
        weight = [2]
    if len(weight) != 1:
        raise InputError(
            f"{file} has {'more than one' if weight else 'no'} column that is known to be the "
            f"weight. {listing} Name it with --columns SRC,DST,WEIGHT."
        )
    return Columns(src, dst, weight[0])


def _position(part: str, header: list[str] | None, width: int) -> int | None:
    if part.isdecimal():
        return int(part) - 1 if int(part) <= width else None
    for key in (str, plain_name):
        if key(part) in (names := [key(name) for name in header or []]):
            return names.index(key(part))
    return None


def _ends_by_name(header: list[str]) -> tuple[int, ...]:
    """The positions of src and dst, or nothing where the names leave doubt."""
    roles, exact = _role_names(header), [plain_name(name) for name in header]

    def holders(known: set[str]) -> list[int]:
        """`source_id` is the id beside `source_name`, and `source` beside either."""
        for names in (exact, [name.removesuffix("id") for name in exact], roles):
            if found := [at for at, name in enumerate(names) if name in known]:
                return found
        return []

    sources, targets = holders(SOURCE_NAMES), holders(TARGET_NAMES)
    if len(sources) == len(targets) == 1:
        return sources[0], targets[0]
    not_users = {*_OTHER_NAMES, *WEIGHT_NAMES, *(["id"] if len(header) > 2 else [])}
    has_other_first = bool(not_users & set(roles[:2]))
    reads_left_to_right = sources in ([], [0]) and targets in ([], [1]) and not has_other_first
    return (0, 1) if len(header) > 1 and reads_left_to_right else ()
