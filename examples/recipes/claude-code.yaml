kind: Agent
metadata: {name: claude-code}
spec:
  description: Claude Code, free to edit /flow and to run commands inside the step's sandbox.
  command:
    - claude
    - --print
    # Loads no hooks, which an earlier step could have left in /flow.
    - --bare
    # Nobody is there to ask, so whatever is not allowed below is refused.
    - --permission-mode=dontAsk
    - --allowed-tools=Bash,Edit,Read,Write
    - --max-budget-usd=5
    - --no-session-persistence
  env:
    ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
