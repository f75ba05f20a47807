kind: Agent
metadata: {name: gemini-cli}
spec:
  description: The Gemini CLI, free to edit files in /flow. With --approval-mode=yolo it also runs commands.
  command:
    - sh
    - -c
    - |
      # Its file tools reach only the folders that it is given: those of the outputs, and of a TOML flow's artifacts.
      folders=${SAYSO_OUTPUTS%/*}${SAYSO_RESULT:+,${SAYSO_RESULT%/*},${SAYSO_FEEDBACK_FILE%/*}}
      # --prompt turns the interactive mode off. Its text is added to the prompt on standard input.
      exec gemini --approval-mode=auto_edit --skip-trust --include-directories="$folders" \
        --prompt="The file of outputs is $SAYSO_OUTPUTS. End with a summary of what you did."
  env:
    GEMINI_API_KEY: ${{ secrets.GEMINI_API_KEY }}
