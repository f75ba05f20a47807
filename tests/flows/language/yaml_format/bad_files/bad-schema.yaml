kind: Agent
metadata: {name: a}
spec: {command: cat, output_schema: {type: objec}}
---
kind: Agent
metadata: {name: b}
spec: {command: cat, output_schema: {properties: {a: {$ref: other.json}}}}
