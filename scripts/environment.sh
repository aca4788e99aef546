#!/usr/bin/env bash
# Make a virtual environment from requirements/NAME.txt and compile the kernels, unless that is done.
# Usage: scripts/environment.sh FOLDER NAME
set -euo pipefail
cd "$(dirname "$0")/.."
folder=$1 pins=requirements/$2.txt stamp=$1/.installed-$2 compiled=$1/.compiled

for python in "$folder/bin/python" ${PYTHON:-python3 python3.15} ""; do
  "$python" -c 'import sys; sys.exit(sys.version_info < (3, 15))' 2>/dev/null && break
done
[[ -n $python ]] || { echo "tweetgraph needs Python 3.15 or newer. Install it, or set PYTHON." >&2; exit 1; }
"$python" tweetgraph/spark/java.py
# An environment that an older Python made is replaced.
[[ $python == "$folder/bin/python" ]] || "$python" -m venv --clear "$folder"

wanted=$(cat "$pins" pyproject.toml | cksum)$PWD
if [[ ! -f $stamp || $(<"$stamp") != "$wanted" ]]; then
  echo "Installing $pins into $folder. This happens once, and takes a minute or two." >&2
  "$folder/bin/python" -m pip install --quiet --disable-pip-version-check --no-deps --requirement "$pins" --editable . >&2
  echo "$wanted" >"$stamp"
  rm -f "$compiled"
fi

if [[ ! -f $compiled || -n $(find jobs graph text tweetgraph -name '*.py' -newer "$compiled") ]]; then
  echo "Compiling for this processor, which takes up to a minute." >&2
  "$folder/bin/python" -m tweetgraph.jobs.precompile </dev/null >&2
  touch "$compiled"
fi
