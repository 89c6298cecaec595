#!/usr/bin/env bash
# Publish a built site as a new release and point "current" at it.
# The deploy queue runs one job at a time. Needs GNU coreutils.
# A separate job prunes old releases.
# Exits non-zero if the site does not answer after the switch.
set -euo pipefail

readonly root=/srv/site
readonly health_url=https://www.example.com/healthz

if [[ $# -ne 1 || ! -f $1/index.html ]]; then
  echo 'usage: publish-site.sh BUILD_FOLDER (holding index.html)' >&2
  exit 2
fi
build=$(realpath -- "$1")

mkdir -p -- "$root/releases"
release="$root/releases/$(date -u +%Y%m%dT%H%M%S%N)"
mkdir -- "$release"
cp -R -- $build/. "$release"

switch_to() {
  ln -sfn -- "$1" "$root/current.next"
  mv -T -- "$root/current.next" "$root/current"
}

previous=
if [[ -L $root/current ]]; then
  previous=$(readlink -- "$root/current")
fi
switch_to "$release"

# Healthy means that the server does not answer with an HTTP error.
is_healthy() {
  curl --silent --show-error --max-time 10 --output /dev/null "$health_url"
}

for attempt in 1 2 3; do
  if is_healthy; then
    echo "published $release"
    exit 0
  fi
  echo "health check $attempt of 3 failed" >&2
  sleep 2
done

if [[ -n $previous ]]; then
  switch_to "$previous"
  echo "rolled back to $previous" >&2
else
  echo 'no earlier release to roll back to' >&2
fi
