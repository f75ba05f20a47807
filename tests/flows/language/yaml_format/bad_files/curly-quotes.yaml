metadata: {name: sample}
spec:
  steps:
    - id: ask
      kind: “approval”
    - id: again
      kind: approval
      description: “Note: twice”
      target: “Ship it?”
      when: execution.name == ‘nightly’
      optional: true
