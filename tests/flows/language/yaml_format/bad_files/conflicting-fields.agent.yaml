kind: Agent
metadata: {name: echo}
spec: {command: [cat], budget: {usd: 1}, guardrails: {deny_tool_args: [sudo]}}
---
kind: Agent
metadata: {name: both}
spec: {command: [cat], model: local/small}
---
kind: Agent
metadata: {name: thinker}
spec: {model: local/small, env: {A: b}, network: false}
