metadata: {name: sample}
spec:
  steps:
    - id: ask
      kind: approval
      approvers: ["user:lead", "user:deputy"]
      quorum: 3
      fields:
        - {name: comment}
        - {name: region, default: mars, choices: [eu, us]}
        - {name: region}
