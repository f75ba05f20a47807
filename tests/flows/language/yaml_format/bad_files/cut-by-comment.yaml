metadata: {name: sample}
spec:
  steps:
    - id: ask
      kind: approval
      target: Close ticket #4711 now?
