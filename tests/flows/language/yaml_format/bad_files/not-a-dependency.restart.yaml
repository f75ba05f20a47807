metadata: {name: sample}
spec:
  steps:
    - {id: draft, kind: sleep, seconds: 1}
    - {id: aside, kind: sleep, seconds: 1}
    - {id: first, kind: approval, needs: [draft], restart_from: aside}
    - {id: second, kind: approval, needs: [draft], restart_from: drafts}
