#!/usr/bin/env bash
# Usage: backup.sh DATABASE FOLDER
set -u

database=$(realpath "$1")
folder=$2

cd "$folder"
sqlite3 "$database" ".backup shop-$(date +%F).db"
find . -name '*.db' -mtime +30 -delete
