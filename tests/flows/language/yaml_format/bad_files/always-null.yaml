metadata: {name: sample}
spec:
  steps:
    - {id: ask, kind: approval, target: Ship?}
  outputs:
    who: ${{ steps.ask.outputs.approver }} ${{ steps.ask.outputs.decided_by }}
