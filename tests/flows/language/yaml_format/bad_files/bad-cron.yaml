metadata: {name: sample}
spec:
  triggers:
    - cron: 30 2 * *
    - cron: 0 30 2 * * *
    - cron: 30 24 * * *
    - cron: 0 0 30 FEB *
    - cron: 0 9 ? * MONDAY
    - cron: "0 0 */31 * MON#5"
    - cron: "@reboot"
    - cron: ""
  steps: [{id: nap, kind: sleep, seconds: 1}]
