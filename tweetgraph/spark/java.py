"""Check for a usable Java. This file also runs alone, before anything is installed."""

import os
import re
import subprocess
import sys
from pathlib import Path

RELEASE = 25  # the newest that Spark runs on
ADVICE = f"Install Java {RELEASE}, or point JAVA_HOME at it."


def java_problem() -> str | None:
    """One line on what is wrong with this machine's Java, if anything is."""
    home = os.environ.get("JAVA_HOME")
    java = str(Path(home, "bin", "java")) if home else "java"
    try:
        banner = subprocess.run([java, "-version"], capture_output=True, text=True).stderr
    except OSError:
        banner = ""
    found = re.search(r'version "(?:1\.)?(\d+)', banner)
    if not found:
        return f"Spark needs Java, and `{java}` does not run. {ADVICE}"
    if int(found[1]) != RELEASE:
        return f"`{java}` is Java {found[1]}. {ADVICE}"
    return None


if __name__ == "__main__":
    sys.exit(java_problem())
