metadata: {name: sample}
spec:
  steps:
    - {id: build, kind: sleep, seconds: 1}
    - {id: test, kind: approval, needs: [biuld], target: "${{ steps.build.state }}"}
    - {id: ship, kind: approval, needs: [lint], target: "${{ steps.tset.state }}"}
    - id: last
      kind: approval
      needs: build, test
