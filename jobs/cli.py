"""The command line's first word. Listing the jobs imports none of them."""

from collections.abc import Sequence
from typing import Any

import click

from tweetgraph.errors import UsageError
from tweetgraph.jobs import catalog
from tweetgraph.jobs.failures import json_on_failure
lazy from tweetgraph.jobs.commands import Parsed, job_command, run_command
lazy from tweetgraph.jobs.runner import run_tasks

_RUN = "Several jobs on one session, with each input loaded once."


class _Jobs(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return [*catalog.NAMES, "run"]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command:
        return run_command(_RUN) if cmd_name == "run" else job_command(cmd_name)

    def resolve_command(self, ctx: click.Context, args: list[str]) -> Any:
        if args[0] not in (names := self.list_commands(ctx)):
            raise UsageError(f"There is no job {args[0]}. There are {', '.join(names)}.")
        return super().resolve_command(ctx, args)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            jobs = [(name, catalog.summary_of(name)) for name in catalog.NAMES]
            formatter.write_dl([*jobs, ("run", _RUN)])


@click.group(
    cls=_Jobs, subcommand_metavar="JOB INPUT...", context_settings={"max_content_width": 100}
)
@click.version_option(package_name="tweetgraph", message="tweetgraph %(version)s")
def command() -> None:
    """Analyse follow graphs and tweets, on a laptop or a Spark cluster."""


def parse(words: Sequence[str]) -> Parsed | None:
    """None where the words only asked for help."""
    try:
        with command.make_context("tweetgraph", list(words) or ["--help"]) as context:
            parsed: Parsed = command.invoke(context)
            return parsed
    except click.exceptions.Exit:
        return None
    except click.ClickException as error:
        raise UsageError(f"{error.format_message()} See --help.") from None


def run(words: Sequence[str], settings: dict[str, str], started: float | None) -> int:
    with json_on_failure(words) as outcome:
        if parsed := parse(words):
            outcome.wants_json = parsed.tasks[0].run.json
            is_run_file = parsed.run_file is not None
            run_tasks(parsed.tasks, settings, started, outcome.jobs, is_run_file)
    return 0 if words else UsageError.status
