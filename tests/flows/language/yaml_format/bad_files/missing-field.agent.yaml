kind: Agent
metadata: {name: idle}
spec: {description: Does nothing.}
