"""Each job's command, made from its declaration: from its words to the tasks to run."""

from collections.abc import Iterable, Mapping
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

import click

from tweetgraph.jobs import catalog, run_files
from tweetgraph.jobs.task import INPUT, Task, parameters_of
from tweetgraph.jobs.variables import Variables
from tweetgraph.options import Parameter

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
        super().__init__(name, help=help, params=[argument, *map(_Option, own)])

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


def job_command(name: str) -> click.Command:
    job, paths = catalog.find(name), click.Argument(["input"], metavar="INPUT...", nargs=-1)
    help = f"{job.summary}\n\nINPUT: {INPUT.option.help}"
    return _Command(name, help, paths, parameters_of(job).values())


def run_command(help: str) -> click.Command:
    return _Command("run", help, click.Argument(["file"], metavar="FILE.toml"), run_files.OVERRIDES)
