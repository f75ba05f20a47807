metadata: {name: sample}
spec:
  steps:
    - {id: ask, kind: approval, target: "Ship\0it?"}
