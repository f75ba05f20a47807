#!/bin/sh
# Failing tests send the work back, with their report.
if ! sh test.sh > "$1" 2>&1; then
  echo '{"status": "restart", "feedback": "The tests fail. Read their report."}' > "$SAYSO_RESULT"
fi
cat "$1"
