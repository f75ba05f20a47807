metadata: {name: sample}
spec:
  inputs: [{name: env}]
  concurrency: {key: "${{ inputs.env }} ${{ execution.started_by }} ${{ execution.name }} ${{ steps.a.state }}"}
  steps:
    - {id: a, kind: sleep, seconds: 1}
