"""Run the command's tasks on one session: check them all, then compute, write and show each."""

import json
import time
from functools import partial
from typing import Any

from tweetgraph.jobs import without_pandas
from tweetgraph.jobs.compute import check_tasks, compute, record, write
from tweetgraph.jobs.loader import Loader
from tweetgraph.jobs.task import Task, settings_for
from tweetgraph.kernels.compiled import on_first_compiling
from tweetgraph.session import PHASES, Session
from tweetgraph.settings import Settings
from tweetgraph.sinks.screen import Screen, write_out
lazy from tweetgraph.jobs import streaming

_COMPILING = "Compiling this job for your processor. It takes a few seconds, and only this once."


def run_tasks(
    tasks: list[Task],
    submitted: dict[str, str],
    started: float | None,
    records: list[dict[str, Any]],
    is_run_file: bool,
) -> None:
    """`started` is when the process did, by time.perf_counter. `records` gets each job's."""
    # Under spark-submit, the site's defaults are among its settings if they apply.
    given = tasks[0].run.spark_settings | submitted
    settings = settings_for(tasks, Settings.for_new_session(given, with_site=not submitted))
    without_pandas.let_arrow_look()
    screen = Screen(quiet=tasks[0].run.quiet)
    session = Session(settings, say=screen.note, warn=screen.warn)
    with session, screen.progress(session), on_first_compiling(partial(screen.note, _COMPILING)):
        session.progress.seconds["start"] += time.perf_counter() - started if started else 0
        loader = Loader(session, tasks)
        check_tasks(loader)
        if not settings.is_local:
            session.spark  # noqa: B018 (a cluster expects the application that it started)
        for task in tasks:
            records.append(_run(task, loader, screen))
    if tasks[0].run.json:
        seconds = {name: round(sum(r["seconds"][name] for r in records), 3) for name in PHASES}
        whole = {"jobs": records, "seconds": seconds} if is_run_file else records[0]
        write_out(f"{json.dumps(whole, allow_nan=False)}\n".encode())


def _run(task: Task, loader: Loader, screen: Screen) -> dict[str, Any]:
    output, is_stream = task.output, task.is_stream
    result = streaming.stream(task, loader) if is_stream else compute(task, loader)
    is_shown = not (task.run.json or task.run.quiet or is_stream)
    remarks = [result.remark] if result.remark else []
    with loader.session.progress.phase("write", f"Writing {output.output or 'the summary'}"):
        if output.output and not is_stream:
            remarks += write(task, result, loader)
        if is_shown and result.page is None:
            usual = 10_000 if result.is_short else 10
            screen.rows(result.top(usual if output.top is None else output.top))
    summary = record(task, result, loader)
    if is_shown:
        totals = loader.left_out(task) if result.rows_are_totals else result.totals
        screen.summary(task.job.name, totals, sum(summary["seconds"].values()))
    for remark in remarks:
        (screen.line if is_shown else screen.note)(remark)
    if output.output:
        loader.forget(output.output)
    return summary
