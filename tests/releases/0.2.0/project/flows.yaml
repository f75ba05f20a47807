metadata: {name: reprice, labels: {team: shop}}
spec:
  inputs:
    - {name: order, type: integer, required: true}
    - {name: author, required: true}
  unique_key: ${{ inputs.order }}
  files: [scripts/]
  steps:
    - {id: price, kind: run, template: {python: scripts/price.py, args: ["${{ vars.REGION }}"]}}
    - id: look
      kind: http
      method: POST
      url: ${{ vars.SERVICE }}/orders/${{ inputs.order }}
      headers: {Authorization: "Bearer ${{ secrets.ROTATED }}"}
      json: {order: "${{ inputs.order }}"}
    - id: review
      kind: approval
      needs: [price, look]
      target: Reprice ${{ steps.look.json.name }}?
      files: [prices.txt]
      approvers: ["user:${{ steps.look.json.manager }}"]
      within: ["group:managers"]
      exclude: ["user:${{ inputs.author }}"]
      escalate: [{after_seconds: 600, to: ["group:managers"]}]
    - id: apply
      kind: run
      needs: review
      environment: production
      template:
        env: {KEY: "${{ secrets.KEY }}"}
        script: |
          key=$(printf %s "$KEY" | tr a-z A-Z)
          echo "did=${{ steps.price.json.lines.399.sku }} in ${{ vars.REGION }} with $key" >> "$SAYSO_OUTPUTS"
          test -e "$SAYSO_SOURCE/scripts/price.py"
  outputs: {did: "${{ steps.apply.outputs.did }}"}
---
metadata: {name: keyed}
spec:
  inputs: [{name: order, required: true}]
  steps:
    - {id: wait, kind: wait_event, name: paid, key: "${{ inputs.order }}"}
  outputs: {amount: "${{ steps.wait.json.amount }}"}
---
metadata: {name: items}
spec:
  steps:
    - id: each
      kind: run
      for_each: "[1, 2, 3]"
      retry: {max: 0}
      template:
        script: |
          echo "${{ item }}" >> ran-${{ item }}
          echo '{"n": ${{ item }}}' > "$SAYSO_JSON"
          [ ${{ item }} != 2 ] || [ $SAYSO_ATTEMPT = 2 ]
    - {id: sum, kind: run, needs: each, template: {script: echo "ran=$(cat ran-* | tr -d '\n')" >> "$SAYSO_OUTPUTS"}}
  outputs: {ran: "${{ steps.sum.outputs.ran }}", last: "${{ steps.each.json.2.json.n }}"}
---
metadata: {name: receiver}
spec:
  steps:
    - {id: wait, kind: wait_event, name: go}
    - {id: read, kind: run, needs: wait, template: {script: echo "got=$(cat "$SAYSO_FILES/note")" >> "$SAYSO_OUTPUTS"}}
  outputs: {got: "${{ steps.read.outputs.got }}"}
---
metadata: {name: giver}
spec:
  steps:
    - {id: write, kind: run, template: {script: echo handed > note}}
    - {id: give, kind: flow, needs: write, flow: receiver, files: [note]}
  outputs: {got: "${{ steps.give.outputs.got }}"}
---
metadata: {name: far}
spec:
  steps:
    - {id: there, kind: run, runner: far, template: {script: echo "ran=there" >> "$SAYSO_OUTPUTS"}}
  outputs: {ran: "${{ steps.there.outputs.ran }}"}
---
metadata: {name: first-name}
spec:
  steps:
    - {id: only, kind: run, template: {command: ["true"]}}
---
metadata: {name: retired}
spec:
  steps:
    - {id: only, kind: run, template: {command: ["true"]}}
