kind: Agent
metadata:
  name: my-agent
spec:
  # The step's prompt arrives on standard input. What the command prints is the answer.
  command: [cat]
