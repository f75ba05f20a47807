kind: Agent
metadata: {name: shouter}
spec: {command: [tr, a-z, A-Z]}
---
kind: Agent
metadata: {name: operator}
spec: {model: local/small, tools: [shell], approve_tools: [shell]}
---
kind: Agent
metadata: {name: reviewer}
spec:
  command:
    - sh
    - -c
    - |
      grep -q revised "$SAYSO_INPUT_TEXT" && outcome=approved || outcome=rejected
      printf '{"status": "complete", "outcome": "%s", "summary": "Read.", "feedback": "Revise it."}' $outcome > "$SAYSO_RESULT"
---
metadata: {name: quorum}
spec:
  drive: plans
  steps:
    - {id: plan, kind: run, template: {script: echo "pay 10 €" > plan.txt; echo planned}}
    - id: review
      kind: approval
      needs: plan
      target: Apply this plan?
      quorum: 2
      self_approval: false
      files: [plan.txt]
      fields: [{name: region, required: true, choices: [eu, us]}]
    - id: apply
      kind: run
      needs: review
      template:
        env: {KEY: "${{ secrets.DEPLOY_KEY }}"}
        script: |
          echo "did=$(cat plan.txt) in ${{ steps.review.outputs.region }}" >> "$SAYSO_OUTPUTS"
          echo "key=$(printf %s "$KEY" | tr a-z A-Z)" >> "$SAYSO_OUTPUTS"
  outputs: {did: "${{ steps.apply.outputs.did }}", key: "${{ steps.apply.outputs.key }}"}
---
metadata: {name: early-event}
spec:
  steps:
    - {id: ask, kind: approval, target: "Go on?"}
    - {id: wait, kind: wait_event, needs: ask, name: go}
  outputs: {price: "${{ steps.wait.outputs.price }}"}
---
metadata: {name: approved-then-waiting}
spec:
  steps:
    - {id: plan, kind: run, template: {script: echo approved > plan.txt}}
    - {id: ask, kind: approval, needs: plan, target: "Go on?", files: [plan.txt]}
    - {id: wait, kind: wait_event, needs: ask, name: go}
    - {id: apply, kind: run, needs: wait, template: {script: echo "did=$(cat plan.txt)" >> "$SAYSO_OUTPUTS"}}
  outputs: {did: "${{ steps.apply.outputs.did }}"}
---
metadata: {name: timers}
spec:
  timeout_seconds: 86400
  steps:
    - {id: nap, kind: sleep, seconds: 600}
    - {id: wait, kind: wait_event, name: never, timeout_seconds: 600, on_timeout: continue}
    - {id: flaky, kind: run, retry: {max: 1, backoff_seconds: 600}, template: {script: test $SAYSO_ATTEMPT = 2}}
  outputs: {timed_out: "${{ steps.wait.outputs.timed_out }}"}
---
metadata: {name: running}
spec:
  steps:
    - {id: long, kind: run, retry: {max: 1}, template: {script: "test -e began || { touch began; sleep 600; }"}}
---
metadata: {name: ask-one}
spec:
  inputs: [{name: who, required: true}]
  concurrency: {limit: 1}
  steps:
    - {id: ask, kind: approval, when: inputs.who != 'a', optional: true, target: "Greet ${{ inputs.who }}?"}
  outputs: {greeted: "${{ inputs.who }}"}
---
metadata: {name: fan-out}
spec:
  steps:
    - id: each
      kind: flow
      flow: ask-one
      for_each: '["a", "b", "c", "d"]'
      max_parallel: 2
      inputs: {who: "${{ item }}"}
  outputs: {succeeded: "${{ steps.each.outputs.succeeded }}"}
---
metadata: {name: parent}
spec:
  steps:
    - {id: child, kind: flow, flow: ask-one, inputs: {who: z}}
  outputs: {greeted: "${{ steps.child.outputs.greeted }}"}
---
metadata: {name: queue}
spec:
  concurrency: {key: one, limit: 1}
  steps:
    - {id: ask, kind: approval, target: "Go on?"}
---
metadata: {name: tool-call}
spec:
  steps:
    - {id: act, kind: agent, agent: operator, input: Leave a mark.}
    - {id: read, kind: run, needs: act, template: {script: echo "mark=$(cat mark)" >> "$SAYSO_OUTPUTS"}}
  outputs: {kept: "${{ steps.act.outputs.kept }}", mark: "${{ steps.read.outputs.mark }}"}
---
metadata: {name: fails-once}
spec:
  steps:
    - {id: try, kind: run, retry: {max: 0}, template: {script: test -n "$SAYSO_FEEDBACK"}}
---
metadata: {name: triggered}
spec:
  inputs: [{name: branch, required: true}]
  triggers:
    # The script puts in a time that comes soon after it has finished.
    - {cron: SOON, inputs: {branch: nightly}}
    - {cron: "* * * * *", timezone: Europe/Berlin, inputs: {branch: paused}}
    - {webhook: push, secret: HOOK, inputs: {branch: "${{ body.ref }}"}}
  steps:
    - {id: check, kind: run, template: {command: [echo, "${{ inputs.branch }}"]}}
  outputs: {branch: "${{ inputs.branch }}"}
---
metadata: {name: picky}
spec:
  inputs: [{name: n}, {name: note}]
  steps:
    - {id: check, kind: run, retry: {max: 0}, template: {script: "test ${{ inputs.n }} != 2"}}
---
# Between them, its steps use every term of a digest that a YAML flow can.
metadata: {name: every-kind}
spec:
  inputs: [{name: title, default: "Grüße; 'all'"}]
  on_failure: continue
  steps:
    - id: list
      kind: run
      retry: {max: 1}
      template:
        env:
          LATER: ${{ !secrets.PLAIN || contains(secrets.PLAIN, 'é') && secrets.PLAIN != null }}
          TITLE: ${{ inputs.title }}
        datavolume_refs: [{name: cache, mount_path: /cache}, {name: tools, mount_path: /tools, read_only: true}]
        requested_resources: {cpu_cores: 1.5, memory_bytes: 1000000000}
        network: false
        script: |
          test $SAYSO_ATTEMPT = 2
          echo '[{"n": 1}, {"n": 2}]' > list.json
          echo ${{ inputs.title }}
    - {id: missing, kind: run, template: {command: [no-such-program, --flag], args: ["${{ inputs.title }}"]}}
    - {id: skipped, kind: run, when: inputs.title == 'other', template: {command: ["true"]}}
    - {id: rounds, kind: run, repeat: {until: steps.rounds.outputs.n == 2, max: 2}, template: {script: echo "n=$SAYSO_ATTEMPT" >> "$SAYSO_OUTPUTS"}}
    - {id: shout, kind: agent, agent: shouter, version: 1, input: "Say ${{ inputs.title }}"}
    - {id: nap, kind: sleep, seconds: 1}
    - {id: wait, kind: wait_event, name: go}
    - {id: child, kind: flow, flow: picky, version: 1, inputs: {n: 1, note: "${{ inputs.title }}"}}
    - id: each
      kind: flow
      needs: list
      flow: picky
      retry: {max: 1}
      for_each: {file: list.json}
      inputs: {n: "${{ item.n || 'none' }}", note: "${{ inputs.title }}"}
    - {id: alert, kind: run, needs: each, run_on: failure, template: {command: [echo, "${{ steps.each.outputs.failed }}"]}}
---
metadata: {name: sent-back}
spec:
  steps:
    - {id: plan, kind: run, template: {script: echo "plan $SAYSO_ATTEMPT" > plan.txt}}
    - id: review
      kind: approval
      needs: plan
      target: Apply it?
      approvers: ["user:ann", "role:admin"]
      files: [plan.txt]
      restart_from: plan
      fields: [{name: note, default: "é"}]
    - {id: wait, kind: wait_event, needs: review, name: go}
    - {id: meddle, kind: wait_event, name: meddle}
    - {id: change, kind: run, needs: meddle, template: {script: echo other > plan.txt}}
    - {id: apply, kind: run, needs: wait, retry: {max: 0}, template: {command: [cat, plan.txt]}}
