metadata: {name: sample}
spec:
  steps:
    - id: ask
      kind: approval
      files: [plan.txt, /flow/out/plan.txt, /etc/passwd, ../other/plan.txt]
