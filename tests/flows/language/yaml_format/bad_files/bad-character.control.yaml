metadata: {name: sample}
spec:
  steps:
    - {id: ask, kind: approval, target: [1mShip?}
