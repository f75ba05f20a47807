metadata: {name: sample}
spec:
  steps:
    - {id: ask, kind: approval, target: Ship?, run_on: always}
    - id: send
      kind: run
      template: {command: send, env: {LINK: "${{ execution.url }}"}}
