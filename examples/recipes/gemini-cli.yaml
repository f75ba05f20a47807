kind: Agent
metadata: {name: gemini-cli}
spec:
  description: The Gemini CLI, free to edit files in /flow. With --approval-mode=yolo it also runs commands.
  command:
    - gemini
    - --approval-mode=auto_edit
    - --skip-trust
    # This turns the interactive mode off. Its text is added to the prompt on standard input.
    - --prompt=End with a summary of what you did.
  env:
    GEMINI_API_KEY: ${{ secrets.GEMINI_API_KEY }}
