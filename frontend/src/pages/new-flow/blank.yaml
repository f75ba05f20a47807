kind: Flow
metadata:
  name: my-flow
spec:
  description: Say what this flow is for.
  steps:
    - id: hello
      kind: run
      template:
        script: echo "Hello from $SAYSO_EXECUTION"
