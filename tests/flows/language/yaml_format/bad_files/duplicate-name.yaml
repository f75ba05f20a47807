metadata: {name: sample}
spec:
  inputs: [{name: tag}, {name: tag}]
  steps:
    - &nap {id: nap, kind: sleep, seconds: 1}
    - {id: nap, kind: sleep, seconds: 2}
    - *nap
