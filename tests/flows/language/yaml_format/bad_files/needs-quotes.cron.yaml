metadata: {name: sample}
spec:
  triggers:
    - cron: */5 * * * *
    - cron: * * * * *
    - cron: @daily
  steps: [{id: nap, kind: sleep, seconds: 1}]
