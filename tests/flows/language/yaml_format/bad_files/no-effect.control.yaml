metadata: {name: sample}
spec:
  steps:
    - {id: wait, kind: wait_event, name: done, on_timeout: continue}
    - {id: alert, kind: run, template: {command: page}, run_on: failure}
    - {id: tidy, kind: run, template: {command: tidy}, run_on: always}
