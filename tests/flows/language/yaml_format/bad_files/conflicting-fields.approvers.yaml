metadata: {name: refund}
spec:
  guarded_by_caller: true
  triggers:
    - cron: 0 9 * * *
  steps:
    - id: review
      kind: approval
      approvers: ["role:editor"]
      within: ["group:managers"]
