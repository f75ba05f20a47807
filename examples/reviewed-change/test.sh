expect() {
  [ "$(sh slug.sh "$1")" = "$2" ] || { echo "FAILED: $1"; exit 1; }
  echo "ok: $1"
}

expect 'Release notes' release-notes
