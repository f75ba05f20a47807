metadata: {name: sample}
spec:
  triggers:
    - {cron: 0 9 * * *, timezone: Europe/Berlim}
    - {cron: 0 9 * * *, timezone: "new york"}
    - {cron: 0 9 * * *, timezone: GMT+2}
    - {cron: 0 9 * * *, timezone: ../../etc/passwd}
  steps: [{id: nap, kind: sleep, seconds: 1}]
