metadata: {name: sample}
spec:
  inputs: [{name: n}]
  steps:
    - {id: a, kind: sleep, seconds: 1, when: inputs.n = 1}
    - {id: b, kind: sleep, seconds: 1, when: inputs.n and true}
    - {id: c, kind: sleep, seconds: 1, when: 1 < inputs.n < 9}
    - {id: d, kind: sleep, seconds: 1, when: "'${{ inputs.n }}' == 'x'"}
    - {id: e, kind: sleep, seconds: 1, when: "(inputs.n == 1"}
    - {id: f, kind: sleep, seconds: 1, when: "beginsWith(inputs.n, 'v')"}
    - {id: g, kind: sleep, seconds: 1, when: inputs.n == 1.2.3}
    - {id: h, kind: sleep, seconds: 1, when: "inputs.n == 'open"}
    - {id: i, kind: sleep, seconds: 1, when: ""}
    - {id: j, kind: sleep, seconds: 1, when: not inputs.n}
  outputs:
    two: ${{ inputs.n + 1 }} and ${{ }}
    open: Hello ${{ inputs.n
    half: Hello ${{ inputs.n }
