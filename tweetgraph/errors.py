"""The errors that are a user's to mend. The command prints them without a trace."""

from collections.abc import Collection


class TweetgraphError(Exception):
    """Anything that stops a job for a reason that the message explains."""

    status = 1


class UsageError(TweetgraphError):
    """The call itself is wrong."""

    status = 2


class InputError(TweetgraphError):
    """An input cannot be read, or can be read in more than one way."""


class NotConverged(TweetgraphError):
    """An iteration reached its limit before its tolerance."""


class TooLarge(TweetgraphError):
    """The job needs more memory than there is."""


def require_choice(option: str, value: str | None, choices: Collection[str | None]) -> None:
    if value not in choices:
        listed = ", ".join(choice for choice in choices if choice)
        raise UsageError(f"{option} is one of {listed}, not {value!r}.")
