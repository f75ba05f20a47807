#!/bin/sh
# The first attempt is blocked, the second is rejected by the reviewers, and the third passes.
case $SAYSO_ATTEMPT in
1) echo '{"status": "blocked", "summary": "Which tone?"}' > "$SAYSO_RESULT" ;;
2) cat "$1" > "$2" ;;
*) echo "$(cat "$1"), revised" | tee draft.txt > "$2" ;;
esac
echo noted > "$3/note"
