metadata: {name: sample}
spec:
  steps:
    - {id: build, kind: sleep, seconds: 1, needs: ship}
    - {id: test, kind: sleep, seconds: 1, needs: build}
    - {id: ship, kind: sleep, seconds: 1, needs: [test]}
    - {id: alone, kind: sleep, seconds: 1, needs: [alone]}
