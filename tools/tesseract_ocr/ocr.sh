#!/bin/bash
set -euo pipefail

if [[ ! -f ${1-} || ${2---words} != --words ]]; then
  echo "Usage: ocr FILE [--words], where FILE is an image or a PDF that exists" >&2
  exit 2
fi
input=$(realpath -- "$1")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# Tesseract's threads fight each other under a CPU limit.
export OMP_THREAD_LIMIT=1

# Tesseract cannot open a PDF, but it takes a list of page images.
if [[ $(head -c 4 "$input" | tr -d '\0') == %PDF ]]; then
  pdftoppm -r 300 -gray "$input" "$scratch/page"
  printf '%s\n' "$scratch"/page-* >"$scratch/pages.txt"
  input=$scratch/pages.txt
fi

recognise() {
  tesseract "$input" stdout "$@" 2>"$scratch/log" || { cat "$scratch/log" >&2; return 1; }
}

if [[ ${2-} ]]; then
  recognise tsv | awk -F '\t' -v OFS='\t' 'NR == 1 || ($1 == 5 && $12 ~ /[^ ]/) { print $2, $7, $8, $9, $10, $11, $12 }'
else
  recognise -c page_separator=$'--- next page ---\n'
fi
