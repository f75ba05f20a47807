metadata: {name: sample}
spec:
  steps:
    - {id: again, kind: flow, flow: sample}
