kind: Agent
metadata: {name: codex}
spec:
  description: The Codex CLI, free to edit /flow and to run commands there.
  command:
    - codex
    - exec
    - --sandbox=workspace-write
    - --skip-git-repo-check
    - --ephemeral
    # Read the prompt from standard input.
    - "-"
  env:
    CODEX_API_KEY: ${{ secrets.CODEX_API_KEY }}
