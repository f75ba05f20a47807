metadata: {name: sample}
spec:
  on_failure: ignore
  inputs:
    - {name: channel, choices: [beta, stable], default: nightly}
  steps:
    - {id: ask, kind: aproval, target: Ship?}
