metadata: {name: My Flow}
spec:
  inputs: [{name: release-tag}]
  steps:
    - {id: Build, kind: run, template: {image: --privileged, env: {2FA: code}}}
    - {id: ask, kind: approval, needs: Build, approvers: [admin]}
    - {id: review, kind: agent, agent: "${{ inputs.release-tag }}", input: Look.}
