#!/usr/bin/env bash
# Make a virtual environment from requirements/NAME.txt, unless it is up to date.
# Usage: scripts/environment.sh FOLDER NAME
set -euo pipefail
cd "$(dirname "$0")/.."
folder=$1 pins=requirements/$2.txt stamp=$1/.installed-$2

python=$folder/bin/python
if [[ ! -x $python ]]; then
  for python in ${PYTHON:-python3 python3.13 python3.12 python3.11} ""; do
    "$python" -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null && break
  done
fi
[[ -n $python ]] || { echo "tweetgraph needs Python 3.11 or newer. Install it, or set PYTHON." >&2; exit 1; }
"$python" tweetgraph/spark/java.py

wanted=$(cat "$pins" pyproject.toml | cksum)$PWD
[[ -f $stamp && $(<"$stamp") == "$wanted" ]] && exit
echo "Installing $pins into $folder. This happens once, and takes a minute or two." >&2
[[ -x $folder/bin/python ]] || "$python" -m venv "$folder"
"$folder/bin/python" -m pip install --quiet --disable-pip-version-check --no-deps --requirement "$pins" --editable . >&2
echo "$wanted" >"$stamp"
