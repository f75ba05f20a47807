metadata: {name: sample}
spec:
  inputs:
    - {name: tag, required: maybe}
  steps:
    - {id: nap, kind: sleep, seconds: 5m, retry: 3}
    - {id: doze, kind: sleep, seconds: 1.5, description: [draft]}
    - id: build
      kind: run
      template:
        command: make
        args: all
        env: [CC=clang]
        requested_resources: {memory_bytes: 512Mi}
    -
