metadata: {name: sample}
spec:
  inputs: [{name: total}]
  steps:
    - {id: unsaid, kind: approval, when: inputs.total > 90}
    - {id: said, kind: approval, when: inputs.total > 90, optional: false}
