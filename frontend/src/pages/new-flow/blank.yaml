kind: Flow
metadata:
  name: my-flow
spec:
  steps: []
