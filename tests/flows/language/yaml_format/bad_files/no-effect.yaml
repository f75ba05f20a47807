metadata: {name: sample}
spec:
  steps:
    - {id: ask, kind: approval, target: Ship?, retry: {max: 1}}
