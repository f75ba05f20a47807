metadata: {name: sample}
spec:
  steps:
    - {id: a, kind: flow, flow: other, for_each: '[1]', inputs: {region: "${{ item }}"}}
    - {id: b, kind: flow, flow: other, for_each: "eu, us", inputs: {region: "${{ item }}"}}
    - {id: c, kind: flow, flow: other, for_each: {file: ../list.json}}
    - {id: d, kind: flow, flow: other, max_parallel: 2, inputs: {region: "${{ item.name }}"}}
    - {id: e, kind: flow, flow: other, for_each: {flie: list.json}, inputs: {region: "${{ item }}"}, when: item}
  outputs: {sum: "${{ steps.a.outputs.totl }}"}
