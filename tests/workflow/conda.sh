#!/bin/bash
# Run check_conda.py. Where conda is missing, micromamba fetches it into .tools/, beside the environments.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
tools=$(cd "$here/../.." && pwd)/.tools

if ! type conda >/dev/null 2>&1; then
    [ -x "$tools/conda/bin/conda" ] || micromamba create --yes --quiet --prefix "$tools/conda" -c conda-forge conda
    PATH=$PATH:$tools/conda/bin
fi
export SNAKEMAKE_CONDA_PREFIX=${SNAKEMAKE_CONDA_PREFIX:-$tools/envs}
exec pytest "$here/check_conda.py" "$@"
