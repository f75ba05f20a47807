metadata: {name: sample}
spec:
  steps:
    - {id: build, kind: run, template: {command: make all}}
    - {id: test, kind: run, template: {command: ["", check]}}
