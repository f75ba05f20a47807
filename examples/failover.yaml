# A runbook: page whoever is on call, and wait for them to take over. If nobody does, switch to the standby.
#
#   sayso run examples/failover.yaml --event 'acknowledged={"by": "on-call"}'
#   sayso rehearse examples/failover.yaml
kind: Flow
metadata:
  name: failover
  labels: {team: platform}
spec:
  description: Page whoever is on call. If nobody answers within five minutes, switch to the standby.
  inputs:
    - name: service
      description: What is down
      default: checkout
      choices: [checkout, search]
  steps:
    - id: page
      kind: run
      description: Open the incident's log. A real one would also call your pager.
      template:
        script: |
          echo "${{ inputs.service }} primary" > routes.txt
          echo "$(date -u +%T) ${{ inputs.service }} is down. Paged whoever is on call." | tee incident.log

    - id: answer
      kind: wait_event
      description: Send this event, with who you are as `by`, to take the incident over.
      needs: [page]
      name: acknowledged
      timeout_seconds: 300
      on_timeout: continue

    - id: hand-over
      kind: run
      description: Note who has the incident.
      needs: [answer]
      when: "!steps.answer.outputs.timed_out"
      template:
        env: {WHO: "${{ steps.answer.outputs.by || 'Someone' }}"}
        script: echo "$(date -u +%T) $WHO took over." | tee -a incident.log

    - id: switch
      kind: run
      description: Send the traffic to the standby.
      needs: [answer]
      when: steps.answer.outputs.timed_out
      retry: {max: 2, backoff_seconds: 15}
      template:
        script: |
          echo "${{ inputs.service }} standby" > routes.txt
          echo "$(date -u +%T) Nobody answered. Switched to the standby." | tee -a incident.log

    - id: report
      kind: run
      description: Say where the traffic goes now.
      needs: [hand-over, switch]
      run_on: always
      template:
        script: |
          cat incident.log
          awk '{ print "route=" $2 }' routes.txt >> "$SAYSO_OUTPUTS"

  outputs:
    route: ${{ steps.report.outputs.route }}
    handled_by: ${{ steps.answer.outputs.timed_out && 'the runbook' || steps.answer.outputs.by }}
