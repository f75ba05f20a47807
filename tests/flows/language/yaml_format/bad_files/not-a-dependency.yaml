metadata: {name: sample}
spec:
  steps:
    - {id: build, kind: run, template: {command: make}}
    - {id: ask, kind: approval, target: "Ship ${{ steps.build.outputs.file }}?"}
    - {id: nap, kind: sleep, seconds: 1, when: steps.nap.state}
