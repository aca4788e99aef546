"""The command line, made from the jobs' declarations: from its words to the tasks to run."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import groupby
from pathlib import Path
from typing import Any, NamedTuple

import click

from tweetgraph.errors import UsageError
from tweetgraph.jobs import catalog, run_files
from tweetgraph.jobs.failures import json_on_failure
from tweetgraph.jobs.runner import run_tasks
from tweetgraph.jobs.task import INPUT, Task, parameters_of, settings_for
from tweetgraph.jobs.variables import Variables
from tweetgraph.options import Parameter
from tweetgraph.settings import Settings

_SECTIONS = ("Options", "Reading", "Output", "Running")


class Parsed(NamedTuple):
    tasks: list[Task]
    run_file: Path | None = None
    environment: Mapping[str, str] = {}
    """The variables that the run file took from it."""


class _Option(click.Option):
    def __init__(self, parameter: Parameter) -> None:
        """Click only splits the words. The option's own class converts and checks its value."""
        self.section, flag = parameter.option.section, f"--{parameter.flag}"
        is_switch, default = parameter.kind is bool, parameter.default
        flags = [f"{flag}/--no-{parameter.flag}" if is_switch and default is None else flag]
        notes = [parameter.option.help]
        if parameter.option.repeats:
            notes.append("Repeats.")
        if isinstance(default, int | float | str) and not is_switch:
            notes.append(f"[default: {default}]")
        super().__init__(
            [parameter.name, *(["-o"] if flag == "--output" else []), *flags],
            help=" ".join([*notes, "[required]"] if parameter.is_required else notes),
            metavar=parameter.metavar or None,
            is_flag=is_switch,
            multiple=parameter.option.repeats,
            default=None,
        )


class _Command(click.Command):
    def __init__(self, name: str, help: str, argument: click.Argument, own: Iterable[Parameter]):
        summary, params = help.partition("\n")[0], [argument, *map(_Option, own)]
        super().__init__(name, help=help, short_help=summary, params=params)

    def invoke(self, ctx: click.Context) -> Parsed:
        values = {name: value for name, value in ctx.params.items() if value not in (None, ())}
        if self.name == "run":
            file, variables = Path(values.pop("file")), Variables(values.pop("set", ()))
            tasks = run_files.read_tasks(file, values, variables)
            return Parsed(tasks, file, variables.from_environment)
        return Parsed([Task.of(catalog.find(str(self.name)), values)])

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        options = [each for each in self.params if isinstance(each, _Option)]
        options.sort(key=lambda option: _SECTIONS.index(option.section))
        for section, members in groupby(options, lambda option: option.section):
            with formatter.section(section):
                formatter.write_dl(list(filter(None, (m.get_help_record(ctx) for m in members))))


class _Jobs(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return [*catalog.NAMES, "run"]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name == "run":
            file = click.Argument(["file"], metavar="FILE.toml")
            summary = "Several jobs on one session, with each input loaded once."
            return _Command("run", summary, file, run_files.OVERRIDES)
        if cmd_name not in catalog.NAMES:
            return None
        job, paths = catalog.find(cmd_name), click.Argument(["input"], metavar="INPUT...", nargs=-1)
        help = f"{job.summary}\n\nINPUT: {INPUT.option.help}"
        return _Command(job.name, help, paths, parameters_of(job).values())

    def resolve_command(self, ctx: click.Context, args: list[str]) -> Any:
        if args[0] not in (names := self.list_commands(ctx)):
            raise UsageError(f"There is no job {args[0]}. There are {', '.join(names)}.")
        return super().resolve_command(ctx, args)


@click.group(
    cls=_Jobs, subcommand_metavar="JOB INPUT...", context_settings={"max_content_width": 100}
)
@click.version_option(package_name="tweetgraph", message="tweetgraph %(version)s")
def command() -> None:
    """Analyse follow graphs and tweets, on a laptop or a Spark cluster."""


def parse(words: Sequence[str]) -> Parsed:
    """No tasks where the words only asked for help."""
    try:
        with command.make_context("tweetgraph", list(words) or ["--help"]) as context:
            parsed: Parsed = command.invoke(context)
            return parsed
    except click.exceptions.Exit:
        return Parsed([])
    except click.ClickException as error:
        raise UsageError(f"{error.format_message()} See --help.") from None


def run(words: Sequence[str], settings: dict[str, str], started: float | None) -> int:
    with json_on_failure(words) as outcome:
        tasks, run_file, _ = parse(words)
        if tasks:
            outcome.wants_json = tasks[0].run.json
            # Under spark-submit, the site's defaults are among the settings if they apply.
            given = tasks[0].run.spark_settings | settings
            chosen = settings_for(tasks, Settings.for_new_session(given, with_site=not settings))
            run_tasks(tasks, chosen, started, outcome.jobs, is_run_file=run_file is not None)
    return 0 if words else UsageError.status
