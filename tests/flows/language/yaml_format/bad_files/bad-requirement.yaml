metadata: {name: a}
spec:
  steps:
    - id: a
      kind: run
      template:
        python: print(1)
        requirements:
          - httpx = 1
          - --index-url=https://example.com
          - a @ https://example.com/${UV_INDEX}.whl
          - needs.txt
    - id: b
      kind: run
      template:
        python: |
          # /// script
          # dependencies = ["httpx"]
          import httpx
    - id: c
      kind: run
      template:
        python: |
          # /// script
          # [tool.uv.sources]
          # ours = {index = "private"}
          # ///
    - {id: d, kind: run, template: {python: "print(${{ execution.name }})"}}
    - {id: e, kind: run, template: {python: ../job.py, script: date}}
    - {id: f, kind: run, template: {script: cat $SAYSO_SOURCE/conf/a, requirements: httpx}}
    - {id: g, kind: flow, flow: b, files: [/etc/passwd, "*.csv"]}
