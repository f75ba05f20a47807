metadata: {name: sample}
spec:
  steps:
    - {id: ask, kind: approval, target: Ship?, quorum: 2}
    - id: send
      kind: run
      template: {command: send, env: {TOKEN: "${{ secrets.TOKEN }}"}}
---
kind: Agent
metadata: {name: thinker}
spec: {model: local/small}
---
kind: Agent
metadata: {name: echo}
spec: {command: [cat], budget: {usd: 1}}
