# Plans a change to two environments, applies it to staging, asks, and applies it to production.
# Whatever fails, an alert goes out. The environments are settings files in the execution's folder.
#
#   sayso run examples/rollout.yaml --input replicas=6
#   sayso rehearse examples/rollout.yaml
kind: Flow
metadata:
  name: rollout
  labels: {team: platform}
spec:
  description: Plan a change, apply it to staging, ask, then apply it to production. Alert if anything fails.
  concurrency: {key: environments, limit: 1} # A second rollout waits for the first.
  inputs:
    - name: replicas
      description: How many replicas to run. Staging's check refuses more than 10.
      default: "4"
  steps:
    - id: plan
      kind: run
      description: Compare each environment with what is wanted.
      retry: {max: 0}
      template:
        env: {REPLICAS: "${{ inputs.replicas }}"}
        script: |
          case "$REPLICAS" in "" | *[!0-9]*) echo "The replicas must be a whole number." >&2; exit 1 ;; esac
          printf 'image=shop:2.3\nreplicas=1\n' > staging.conf
          printf 'image=shop:2.3\nreplicas=3\n' > production.conf
          printf 'image=shop:2.3\nreplicas=%s\n' "$REPLICAS" > wanted.conf
          for name in staging production; do
            diff -u "$name.conf" wanted.conf > "$name.diff" || [ $? = 1 ]
            cat "$name.diff"
            echo "$name=$(grep -c '^+[^+]' "$name.diff" || true)" >> "$SAYSO_OUTPUTS"
          done

    - id: staging
      kind: run
      description: Apply the change to staging, and check it.
      needs: [plan]
      retry: {max: 1, backoff_seconds: 1}
      template:
        script: |
          cp wanted.conf staging.conf
          awk -F= '$1 == "replicas" && ($2 < 1 || $2 > 10) { print "Staging cannot hold " $2 " replicas."; exit 1 }' staging.conf

    - id: sign-off
      kind: approval
      needs: [staging]
      when: steps.plan.outputs.production > 0
      optional: false # With nothing to approve, nothing is applied.
      approvers: ["role:admin"]
      files: [production.diff, wanted.conf]
      target: Staging is healthy. Run ${{ inputs.replicas }} replicas in production?

    - id: production
      kind: run
      description: Apply the approved change to production.
      needs: [sign-off]
      template:
        script: cp wanted.conf production.conf && cat production.conf

    - id: alert
      kind: run
      description: Say what went wrong. A real one would post this to your chat.
      needs: [production]
      run_on: failure
      template:
        env: {MESSAGE: "${{ execution.failure }} ${{ execution.url }}"}
        script: echo "$MESSAGE" | tee alert.txt

  outputs:
    production: ${{ steps.production.state }}
    approved_by: ${{ steps.sign-off.outputs.decided_by }}
