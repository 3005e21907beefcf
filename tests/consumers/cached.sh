#!/usr/bin/env bash
# Runs a compiler through ccache. For one of devsel's units it hides the two paths that differ from
# route to route, and would make each route compile it again: the unit's folder, and the object's
# name in a dependency file.
set -euo pipefail

[[ $* == */devsel_units/* ]] || exec ccache "$@"

arguments=()
while (($# > 0)); do
  case $1 in
    -MD) ;;
    -MF | -MT) shift ;;
    -o) arguments+=(-o "$(realpath -m "$2")") && shift ;;
    */devsel_units/*)
      cp "$1" "$DEVSEL_UNITS"
      arguments+=("$DEVSEL_UNITS/${1##*/}")
      ;;
    *) arguments+=("$1") ;;
  esac
  shift
done

# ccache takes -gencode for a debugging flag, and then hashes the working directory too.
cd "$DEVSEL_UNITS"
exec ccache "${arguments[@]}"
