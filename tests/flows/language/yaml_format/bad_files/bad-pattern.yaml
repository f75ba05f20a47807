kind: Agent
metadata: {name: careful}
spec:
  model: local/small
  guardrails:
    deny_input:
      - (unclosed
      - secret|
      - ((a{1000}){1000}){1000}
      - (?x) a {1000}
      - \d{4}-\d{4}-\d{4}-\d{4}|ghp_\w{36}|(\d{3}\.){3}
