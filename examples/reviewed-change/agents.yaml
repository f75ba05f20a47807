# These scripts stand in for real agents, and know only the task in task.md.
# For real work, replace each `command` with a coding agent's, or with `model: provider/name`.
kind: Agent
metadata: {name: demo-author}
spec:
  command:
    - sh
    - -ec
    - |
      cat > slug.sh <<'END'
      # Turns a title into the last part of an address.
      echo "$1" | tr -cd 'A-Za-z0-9 \n' | tr 'A-Z ' 'a-z-'
      END
      if grep -q punctuation "$SAYSO_FEEDBACK_FILE"; then
        echo "expect 'Hello, world!' hello-world" >> test.sh
      fi
      echo "Drop punctuation from slugs" > "$SAYSO_OUTPUT_MESSAGE"
      echo '{"status": "complete", "summary": "Slugs keep only letters, digits and dashes."}' > "$SAYSO_RESULT"
---
kind: Agent
metadata: {name: demo-code-reviewer}
spec:
  command:
    - sh
    - -ec
    - |
      sh -n slug.sh
      echo "'Why not?' becomes '$(sh slug.sh 'Why not?')'." > "$SAYSO_OUTPUT_NOTES"
      echo '{"status": "complete", "outcome": "approved"}' > "$SAYSO_RESULT"
---
kind: Agent
metadata: {name: demo-test-reviewer}
spec:
  command:
    - sh
    - -ec
    - |
      if grep '[,!?]' "$SAYSO_INPUT_REPORT" > "$SAYSO_OUTPUT_NOTES"; then
        echo '{"status": "complete", "outcome": "approved"}'
      else
        echo "Every title in the tests is plain words." > "$SAYSO_OUTPUT_NOTES"
        echo '{"status": "complete", "outcome": "rejected", "feedback": "Test a title with punctuation."}'
      fi > "$SAYSO_RESULT"
