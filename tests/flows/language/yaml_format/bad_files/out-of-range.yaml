metadata: {name: sample}
spec:
  timeout_seconds: 59
  steps: []
