#!/usr/bin/env bash
# Assembles the GPU bundle from programs that are already built. `./dev gpu-bundle` calls it.
#
#   make.sh [--simulator FOLDER] [--data FOLDER] BUNDLE DESCRIPTION PROGRAM...
set -euo pipefail

limit_bytes=50000000
scripts=$(dirname "$(realpath "$0")")
root=$(realpath "$scripts/../..")

simulator=
data=/usr/share/datasets/fashion-mnist
while [[ $1 == --* ]]; do
  case $1 in
    --simulator) simulator=$2 ;;
    --data) data=$2 ;;
    *) echo "make.sh: unknown option $1" >&2 && exit 2 ;;
  esac
  shift 2
done
destination=$1 description=$2 programs=("${@:3}")

work=$(mktemp -d)
trap 'rm -rf -- "$work"' EXIT
bundle=$work/bundle
rm -rf -- "$destination"
mkdir -p "$work"/{bin,fashion-mnist,tests/interop} "$bundle"/{lib,scripts,examples/ports}

for program in "${programs[@]}"; do
  cp "$program" "$work/bin"
  if [[ $(head -c 4 "$program") == $'\x7fELF' ]]; then strip "$work/bin/${program##*/}"; fi
done

# The dictionary spans the largest program, so the backend that they all hold is stored once.
tar -cf - -C "$work" bin | xz --threads=1 --x86 --lzma2=preset=2,dict=64MiB,nice=273,depth=64 \
  >"$bundle/programs.tar.xz"

# What a host may lack, or have too old.
cp "$(command -v xz)" "$bundle/lib"
{ ldd "$work"/bin/* "$bundle/lib/xz" 2>/dev/null || true; } |
  awk '$1 ~ /^lib(fmt|z|lzma|stdc\+\+)\.so/ { print $3 }' | sort -u | xargs -r cp -t "$bundle/lib"

cp "$scripts/run.sh" "$bundle/run"
cp "$scripts/plan.txt" "$bundle"
cp "$scripts"/{results,supervise,host,checks,steps}.sh "$scripts/find_pytorch.py" \
  "$root"/benchmarks/{report_pytorch,pytorch_{twins,settings,models}}.py "$bundle/scripts"
cp "$root/examples/ports/twins.py" "$bundle/examples/ports"

cp -r "$root/tests/fixtures" "$work/tests"
(cd "$root/tests" && find . -name '*reference.txt' -exec cp --parents -t "$work/tests" {} +)
cp "$root"/tests/interop/*.py "$work/tests/interop"

# xz packs the images an eighth smaller than gzip did.
for name in {train,t10k}-{images-idx3,labels-idx1}-ubyte; do
  gzip -dcf "$data/$name.gz" >"$work/fashion-mnist/$name"
done
licence=/usr/share/doc/dataset-fashion-mnist/copyright
if [[ -e $licence ]]; then cp $licence "$work/fashion-mnist"; fi
tar -cf - -C "$work" tests fashion-mnist | xz --threads=1 --lzma2=preset=4,dict=1MiB,lc=4,pb=0 \
  >"$bundle/data.tar.xz"

echo "$description" >"$bundle/about.txt"
if [[ -n $simulator ]]; then
  mkdir "$bundle/simulator"
  cp "$simulator"/lib*.so.* "$root/tests/simulator/run" "$bundle/simulator"
  echo "This bundle runs on the CUDA simulator, at small sizes. Its times mean nothing." \
    >>"$bundle/about.txt"
fi

bytes=$(du -sb "$bundle" | cut -f1)
size="$((bytes / 1000000)).$((bytes / 100000 % 10)) MB"
if ((bytes >= limit_bytes)); then
  echo "the bundle would take $size, and must stay under $((limit_bytes / 1000000)) MB;" \
    "name fewer architectures in CUDAARCHS" >&2
  exit 1
fi
mv "$bundle" "$destination"
echo "$destination ($size): start its ./run"
