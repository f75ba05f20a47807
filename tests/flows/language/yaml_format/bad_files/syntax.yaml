needs: [build, test
kind: sleep
---
target: "Ship it?
---
script: "grep '\d' log"
---
id: nap
kind sleep
seconds: 5
---
x-question: {{ inputs.question }}
metadata: {name: sample}
spec: {steps: [{id: nap, kind: sleep, seconds: 1}]}
---
{"metadata": {"name": "sample"} "spec": {}}
---
needs: [build,, test]
---
retry: {max:}
---
-	- nap
---
@owner: ops
