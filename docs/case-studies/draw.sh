#!/usr/bin/env bash
# Runs the commands of case-studies.md, and saves the plot of each beside this script.
# Usage: docs/case-studies/draw.sh [CPSS]
set -euo pipefail
cpss=$(realpath "$(command -v "${1:-cpss}")")
cd "$(dirname "$0")/../.."
scratch=$(mktemp -d)
trap 'rm -r "$scratch"' EXIT

grep '^cpss sweep ' docs/case-studies.md | while read -r command; do
  echo "$command"
  read -ra words <<<"${command% --report *}"
  "$cpss" "${words[@]:1}" --report "$scratch/page.html"
  name=${command##* }
  sed -n '/^<svg/,/^<\/svg>/p' "$scratch/page.html" >"docs/case-studies/${name%.html}.svg"
done
