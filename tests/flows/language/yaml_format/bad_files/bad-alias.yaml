x-pause: &pause {kind: sleep, seconds: 1}
x-loop: &loop [*loop]
x-word: &word hello
metadata: {name: sample}
spec:
  steps:
    - {<<: *pauze, id: first}
    - {<<: *word, id: second}
