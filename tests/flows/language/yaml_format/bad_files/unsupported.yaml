metadata: {name: sample}
spec:
  steps:
    - {id: each, kind: flow, flow: other, for_each: [eu, us], inputs: {region: "${{ item }}"}}
