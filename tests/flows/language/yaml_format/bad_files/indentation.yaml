spec:
	steps: []
---
spec:
  steps: []
---
steps:
  - id: nap
   kind: sleep
---
steps:
  - id: nap
      kind: sleep
---
  id: nap
kind: sleep
