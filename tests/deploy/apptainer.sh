#!/usr/bin/env bash
# apptainer.sh PROGRAMS TABLE [OPTION...]: builds the recipe's image on a base of this machine's
# shell and system libraries, and runs it. Such a base has no driver, fmt, Arrow or XGBoost.
set -euo pipefail

recipe=$(realpath "$(dirname "$0")/../../examples/deploy/apptainer.def")
programs=$(realpath "$1")
table=$(realpath "$2")
shift 2
folder=$(mktemp -d)
trap 'rm -rf -- "$folder"' EXIT
cd "$folder"
export APPTAINER_CACHEDIR=$folder/cache

mkdir base
ldd /bin/sh "$programs"/{device_info,tabular} | grep -v libfmt | grep -oP '\s\K(/usr)?/lib\S+' | sort -u |
  xargs cp --parents --dereference -t base /bin/sh

apptainer build --notest --build-arg BOOTSTRAP=localimage --build-arg BASE=base \
  --build-arg PROGRAMS="$programs" devsel.sif "$recipe"

# With no privileges, as on a cluster, even if root runs this.
apptainer test --no-privs devsel.sif
apptainer exec --no-privs devsel.sif device_info | grep -F -- '--nv'
apptainer run --no-privs --bind "$table:/table.csv" devsel.sif /table.csv "$@" | grep mean_accuracy
apptainer run --no-privs --bind "$table:/table.csv" devsel.sif /table.csv "$@" --model boosted |
  grep mean_accuracy
echo "apptainer.sh: passed"
