metadata: {name: sample}
spec:
  inputs: [{name: tag}]
  steps:
    - id: check
      kind: run
      description: Note: this is slow  # really
      when: ! inputs.tag
      template:
        command: [echo, tag ${{ inputs.tag || 'a, b' }}, done]
        env:
          FILES: *.py
          OWNER: @release
    - id: test
      kind: run
      when: !contains(inputs.tag, 'rc')
      template:
        script: [ -f ready ] && echo "go"
    - {id: nap, kind: sleep, when: !contains(inputs.tag, 'rc'), seconds: 0}
    - id: ask
      kind: sleep
      when: 'rc' == inputs.tag
      seconds: 1
    - id: last
      kind: sleep
      when: !inputs.tag && true
      seconds: 1
    - id: below
      kind: sleep
      seconds: 1
      when:
        !contains(inputs.tag, 'rc')
