kind: Agent
metadata: {name: codex}
spec:
  description: The Codex CLI, free to edit /flow and to run commands inside the step's sandbox.
  command:
    - codex
    - exec
    # Its own sandbox may not start inside the step's, and would keep it from writing outputs.
    - --sandbox=danger-full-access
    - --skip-git-repo-check
    - --ephemeral
    # Read the prompt from standard input.
    - "-"
  env:
    CODEX_API_KEY: ${{ secrets.CODEX_API_KEY }}
