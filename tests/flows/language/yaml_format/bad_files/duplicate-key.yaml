metadata: {name: sample}
spec:
  steps:
    - id: nap
      kind: sleep
      seconds: 5
      seconds: 50
