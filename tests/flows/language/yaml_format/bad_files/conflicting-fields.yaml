metadata: {name: sample}
spec:
  steps:
    - id: build
      kind: run
      template:
        command: make
        script: make all
