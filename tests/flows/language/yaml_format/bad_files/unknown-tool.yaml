kind: Agent
metadata: {name: careful}
spec:
  model: local/small
  tools: [shell]
  mcp_servers: [tracker]
  approve_tools: [shel, write_file, other/close, tracker/close, tracker]
