#!/usr/bin/env bash
# Dump the shop database, copy the dump off site and prune old local dumps.
# Run by cron, which mails the operators when the script prints an error.
# The connection comes from the service file entry named "shop".
set -eu
umask 077

readonly backup_dir=/var/backups/shop
readonly remote=vault.example.net:shop/
readonly keep_days=14

log() {
  logger --tag nightly-dump -- "$1"
}

mkdir -p -- "$backup_dir"
exec 9>"$backup_dir/.lock"
if ! flock --nonblock 9; then
  echo 'another dump is still running' >&2
  exit 1
fi

stamp=$(date -u +%Y%m%dT%H%M%SZ)
dump="$backup_dir/shop-$stamp.sql.gz"
trap 'rm -f -- "$dump.part"' EXIT

pg_dump --no-password service=shop | gzip >"$dump.part"
mv -- "$dump.part" "$dump"
log "wrote $dump"

if ! rsync --timeout=300 --rsh='ssh -o BatchMode=yes' -- "$dump" "$remote"; then
  echo "could not copy $dump off site" >&2
  exit 1
fi
log "copied $dump off site"

# Keep the dumps of the last two weeks.
find "$backup_dir" -maxdepth 1 -type f -name 'shop-*.sql.gz' \
  -mtime "-$keep_days" -delete
log 'pruned old dumps'
