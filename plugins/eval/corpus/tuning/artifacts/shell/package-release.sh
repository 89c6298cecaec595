#!/usr/bin/env bash
# Pack a folder as OUTPUT/release.tar.gz, with a checksum file beside it.
# OUTPUT must not exist yet. Needs GNU tar and coreutils.
set -euo pipefail

die() {
  printf 'package-release: %s\n' "$1" >&2
  exit 1
}

[[ $# -eq 2 ]] || die 'usage: package-release.sh SOURCE OUTPUT'
[[ -d $1 ]] || die "not a folder: $1"

source_dir=$(realpath -e -- "$1")
output=$(realpath -- "$2")
readonly source_dir output

[[ ! -e $output ]] || die "already exists: $output"
[[ $output != "${source_dir%/}"/* ]] || die 'OUTPUT must be outside SOURCE'

# Staging beside the destination keeps the last step a single rename.
stage=$(mktemp -d -- "${output}.XXXXXXXX")
readonly stage
trap 'rm -rf -- "$stage"' EXIT
trap 'exit 130' INT
trap 'exit 143' TERM

mkdir -- "$stage/release"
tar --create --directory="$source_dir" \
  --sort=name --mtime=@0 --owner=0 --group=0 --numeric-owner . |
  gzip --no-name >"$stage/release/release.tar.gz"

(
  cd -- "$stage/release"
  gzip --test release.tar.gz
  sha256sum release.tar.gz >SHA256SUMS
)

mv --no-target-directory -- "$stage/release" "$output"
printf 'wrote %s\n' "$output"
