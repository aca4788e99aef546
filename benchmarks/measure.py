"""Time one process from start to exit, with its phases and the peak memory of its whole tree."""

import json
import os
import re
import signal
import subprocess
import tempfile
import time
from collections import Counter
from contextlib import suppress
from itertools import count
from pathlib import Path
from threading import Thread
from typing import Any

import psutil

from benchmarks.tools import ENVIRONMENT, ROOT


def _tree(pid: int) -> list[psutil.Process]:
    with suppress(psutil.Error):
        return [psutil.Process(pid), *psutil.Process(pid).children(recursive=True)]
    return []


def _own_peak(pid: int) -> int:
    """The kernel's own record, which misses no moment between two looks."""
    found = re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())
    return 1024 * int(found[1]) if found else 0


def measure(command: list[str], cap: float) -> dict[str, Any]:
    with tempfile.TemporaryDirectory() as scratch, tempfile.TemporaryFile("w+") as out:
        began, peak, is_capped = time.perf_counter(), 0, False
        clock = {"BENCHMARK_BEGAN": str(time.time())}
        process = subprocess.Popen(
            command,
            cwd=ROOT,
            env=ENVIRONMENT | {"TMPDIR": scratch, "SPARK_LOCAL_DIRS": scratch} | clock,
            stdout=out,
            stderr=subprocess.STDOUT,
        )
        # Popen.wait with a timeout may poll, and see the end late.
        waiter = Thread(target=os.waitid, args=(os.P_PID, process.pid, os.WEXITED | os.WNOWAIT))
        waiter.start()
        try:
            for look in count(1):
                waiter.join(0.05)
                if not waiter.is_alive():
                    break
                peak = max(peak, _own_peak(process.pid))
                with suppress(psutil.Error):
                    tree = _tree(process.pid) if look % 5 == 0 else []
                    peak = max(peak, sum(member.memory_info().rss for member in tree))
                if is_capped := time.perf_counter() - began > cap:
                    break
            wall = time.perf_counter() - began
        finally:
            for member in _tree(process.pid):
                with suppress(psutil.Error):
                    member.send_signal(signal.SIGKILL)
        waiter.join()
        status = process.wait()
        out.seek(0)
        lines = out.read().splitlines()
    if status and not is_capped:
        raise RuntimeError(f"{' '.join(command)} failed:\n" + "\n".join(lines[-15:]))
    reports = [json.loads(line) for line in lines if line.startswith('{"')]
    phases: Counter[str] = Counter()
    for report in reports:
        phases.update(report["seconds"])
    return {"wall": wall, "capped": is_capped, "peak": peak, "seconds": dict(phases)}
