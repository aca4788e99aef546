"""Time tweetgraph beside its peers, check that their answers agree, and write docs/performance.md.

    python -m benchmarks [SUITE...]

Run nothing else meanwhile. Each result is saved as it comes, so --resume can finish a run.
"""

import argparse
import json
import os
import shutil

from benchmarks.answers import read_answer, require_agreement
from benchmarks.inputs import WORK
from benchmarks.measure import measure
from benchmarks.plan import SUITES, TWITTER, Trial
from benchmarks.publish import publish
from benchmarks.tools import command, writes_a_header

RESULTS = WORK / "results.json"


def run_trial(trial: Trial) -> dict:
    reference = WORK / "out" / trial.input / trial.job
    output = reference if trial.tool == "command" else WORK / "out" / "other"
    shutil.rmtree(output, ignore_errors=True)
    output.mkdir(parents=True)
    path = trial.path()
    for each in path.iterdir() if path.is_dir() else [path]:
        with each.open("rb") as file:  # so that every tool finds it in the page cache
            while file.read(1 << 24):
                pass
    result = measure(command(trial.tool, path, output, trial.job), trial.cap)
    has_rows = trial.tool != "--help" and not trial.job.endswith("report")
    if has_rows and trial.tool != "command" and not result["capped"]:
        theirs = read_answer(output, trial.job, has_header=writes_a_header(trial.tool))
        require_agreement(trial.job, read_answer(reference, trial.job, has_header=True), theirs)
    return result


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("suites", nargs="*", metavar="SUITE", help=", ".join(SUITES))
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--patience", type=float, default=15, help="time longer runs only once")
    parser.add_argument("--resume", action="store_true", help="keep the runs that are saved")
    arguments = parser.parse_args()

    trials = list(dict.fromkeys(t for name in arguments.suites or SUITES for t in SUITES[name]))
    if "TWEETGRAPH_DATA" not in os.environ:
        print("TWEETGRAPH_DATA is not set, so the Twitter file is left out.")
        trials = [trial for trial in trials if trial.input != TWITTER]
    results = json.loads(RESULTS.read_text()) if RESULTS.exists() else {}
    for trial in () if arguments.resume else trials:
        results.pop(trial.key, None)
    # Round by round, so that a slow spell of the machine falls on all tools alike.
    for wanted in range(1, arguments.runs + 1):
        for trial in trials:
            runs = results.setdefault(trial.key, [])
            is_slow = any(run["capped"] or run["wall"] > arguments.patience for run in runs)
            if len(runs) < wanted and not is_slow:
                runs.append(run_trial(trial))
                RESULTS.write_text(json.dumps(results))
                print(
                    f"{trial.key}: {'over ' * runs[-1]['capped']}{runs[-1]['wall']:.2f} s",
                    flush=True,
                )
    publish(results)


if __name__ == "__main__":
    main()
