metadata: {name: sample}
spec:
  steps:
    - id: build
      knid: run
      template: {command: make}
    - id: test
      kind: run
      depends_on: [build]
      when: steps.build.state == 'Succeeded'
      colour: green
      seconds: 5
      retry: {max:3}
      template:
        comand: make
        workdir: /src
        timeout_seconds: 60
    - id: pack
      kind: run
      script: tar cf out.tar .
