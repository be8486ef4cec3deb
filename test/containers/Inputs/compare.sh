#!/usr/bin/env bash
# compare.sh FOLDER 'LIBRARIES' FLAGS...: the rewritten kernels pass their guards and agree. Prints the explanation.
set -euo pipefail
source=$(dirname "$0")/grids.cpp folder=$1
read -ra libraries <<<"$2"
flags=(-w -fopenmp "-I$(dirname "$0")/../../cases" "${@:3}")
mkdir -p "$folder"
loopweave "$source" -o "$folder/woven.cpp" --fallback=abort -- "${flags[@]}"
clang++ "${flags[@]}" "$source" "${libraries[@]}" -o "$folder/original"
clang++ "${flags[@]}" "$folder/woven.cpp" "${libraries[@]}" -o "$folder/woven"
cmp <("$folder/original") <("$folder/woven" || echo failed)
loopweave explain "$source" -- "${flags[@]}"
