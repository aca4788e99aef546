"""The errors that are a user's to mend. The command prints them without a trace."""

from collections.abc import Collection, Mapping

from tweetgraph.redaction import redacted


class TweetgraphError(Exception):
    """Anything that stops a job for a reason that the message explains."""

    status = 1

    def __init__(self, message: str) -> None:
        super().__init__(redacted(message))


class UsageError(TweetgraphError):
    """The call itself is wrong."""

    status = 2


class UnusedArgument(UsageError, TypeError):
    """An argument of a library call would have no effect."""


class InputError(TweetgraphError):
    """An input cannot be read, or can be read in more than one way."""


class Doubt(InputError):
    """More than one reading fits. `answers` maps each one to the step that chooses it."""

    def __init__(self, question: str, answers: Mapping[str, str] | None = None) -> None:
        super().__init__(f"{question}\n{ways_out(answers)}" if answers else question)
        self.question = question


def ways_out(answers: Mapping[str, str]) -> str:
    return "\n".join(f"If {reading}, {step}." for reading, step in answers.items())


class NotConverged(TweetgraphError):
    """An iteration reached its limit before its tolerance."""


class TooLarge(TweetgraphError):
    """The job needs more memory than there is."""


class NoSharedStorage(TweetgraphError):
    """Spark Connect's executors cannot work with this client."""


def require_choice(option: str, value: str | None, choices: Collection[str | None]) -> None:
    if value not in choices:
        listed = ", ".join(choice for choice in choices if choice)
        raise UsageError(f"{option} is one of {listed}, not {value!r}.")
