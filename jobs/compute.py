"""What is done with a task, the same for the command, a run file and the library."""

from dataclasses import replace
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from tweetgraph.errors import UsageError
from tweetgraph.jobs.loader import Loader, overlap, place_of
from tweetgraph.jobs.task import Task
from tweetgraph.options import listed
from tweetgraph.redaction import redacted
from tweetgraph.result import Result, Totals
from tweetgraph.sinks.target import open_target
from tweetgraph.sinks.writer import write_result
from tweetgraph.sources.catalog import is_table
lazy from tweetgraph.sinks.spark_frames import result_frame
lazy from tweetgraph.sinks.tables import TableTarget


def check_tasks(loader: Loader) -> None:
    """Refuse missing inputs and occupied outputs before any work."""
    outputs: list[str] = []
    for task in loader.tasks:
        task.output.shard_count(loader.session.settings)
        loader.find_inputs(task, outputs)
        if (output := task.output.output) is not None:
            if any(overlap(place_of(output), place_of(other)) for other in outputs):
                raise UsageError(f"Two jobs write {output}.")
            outputs.append(output)
    for task in loader.tasks:
        if is_table(name := task.output.output or ""):
            if any(overlap(name, table) for table in loader.input_tables):
                raise UsageError(f"{name} is an input of this run. Write somewhere else.")
            TableTarget(loader.session, name, overwrite=task.output.overwrite).check()
        elif name:
            # A stream goes on with its own output, which its checkpoint vouches for.
            overwrite = task.output.overwrite or task.is_stream
            open_target(loader.session, name, loader.inputs, overwrite=overwrite)


def compute(task: Task, loader: Loader) -> Result:
    """The job's rows, with all its totals."""
    with loader.session.progress.phase("compute", f"Running {task.job.name}"):
        lists = list(loader.lists(task))  # first, as they are short and may be refused
        graph = loader.graph(task) if task.graph else None
        # Looked up now, so that a user who is not there is refused before the work.
        only = list(map(graph.user, listed(vars(task.options).get("only")))) if graph else []
        first, *more = filter(None, [graph, loader.tweets(task) if task.tweets else None])
        result = task.job.run(first, task.options, *more, *lists)
    users: Totals = {"users": graph.size} if graph else {}
    result = replace(result, totals={**users, **result.totals, **loader.left_out(task)})
    if graph and only:
        ids = pa.array(only, graph.id_type)
        result.tables = result.tables.map(lambda table: table.filter(pc.is_in(table["id"], ids)))
    return result


def write(task: Task, result: Result, loader: Loader) -> list[str]:
    """Gives what there is to say of it."""
    output, session = task.output, loader.session
    if is_table(name := str(output.output)):
        rows = result_frame(session, result)
        TableTarget(session, name, overwrite=output.overwrite).write(rows)
        return [f"Wrote {name}."]
    with open_target(
        session, name, loader.inputs, overwrite=output.overwrite
    ).replacement() as path:
        if result.page is not None:
            path.write_text(result.page, encoding="utf-8")
            return [f"Wrote {name}."]
        written = write_result(result, path, output.suffix, output.shard_count(session.settings))
    remarks = [f"Wrote {written.rows:,} rows to {name}."]
    if written.guarded:
        remarks.append(
            f"{written.guarded:,} cells that a spreadsheet would take for formulas got a leading "
            "apostrophe. Write .tsv for the exact text."
        )
    return remarks


def record(task: Task, result: Result, loader: Loader) -> dict[str, Any]:
    """What --json prints, and `tweetgraph.totals` gives."""
    session, engine = loader.session, loader.graph(task).engine if task.graph else None
    return {
        "job": task.job.name,
        **result.totals,
        "engine": engine and engine.name,
        "blocks": engine and engine.blocks,
        "master": redacted(session.settings.master),
        "spark": session.running_spark and session.running_spark.version,
        "output": task.output.output and redacted(task.output.output),
        "seconds": session.progress.lap(),
    }
