metadata: {name: sample}
spec:
  inputs: [{name: env, required: true, choices: [test, prod]}]
  triggers:
    - {cron: 0 9 * * *, webhook: push}
    - {inputs: {env: test}}
    - {cron: 0 9 * * *, when: body.ok, inputs: {env: "${{ body.env }}"}}
    - {cron: 0 9 * * *, inputs: {env: live, evn: test}}
    - {webhook: push, timezone: UTC}
    - webhook: other
      secret: ${{ secrets.HOOK }}
      when: inputs.env == 'prod' && headers.Authorization
      inputs: {env: "${{ secrets.HOOK }}"}
  steps: [{id: nap, kind: sleep, seconds: 1}]
