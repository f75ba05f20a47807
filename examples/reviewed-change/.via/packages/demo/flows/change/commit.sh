#!/bin/sh
set -eu
[ -e .git ] || git init --quiet
git add --all
# A step has a fresh home, so it does not know your name.
git -c user.name=Sayso -c user.email=sayso@localhost commit --file "$1"
git format-patch -1 --stdout > "$2"
