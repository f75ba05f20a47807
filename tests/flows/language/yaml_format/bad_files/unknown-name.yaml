metadata: {name: sample}
spec:
  inputs: [{name: channel}]
  steps:
    - {id: build, kind: run, template: {command: make}, when: inputs.channel == stable}
  outputs:
    a: ${{ inputs.chanel }} ${{ inputs.region }} ${{ channel }} ${{ True }}
    b: ${{ steps.build.output.size }} ${{ steps.build.status }} ${{ steps.build.outputs.File-Size }}
    c: ${{ env.HOME }}
---
kind: Agent
metadata: {name: echo}
spec: {command: cat, env: {TOPIC: "${{ inputs.topic }}"}}
