metadata: {name: sample}
spec:
  steps:
    - kind: sleep
      seconds: 1
    - id: second
    - id: review
      kind: agent
      agent:
    - id: build
      kind: run
      repeat: {max: 3}
      template: {args: [all]}
