metadata: {name: sample}
spec:
  steps:
    - {id: work, kind: run, template: {command: make}}
    - {id: ask, kind: approval, needs: work, run_on: failure, restart_from: work}
