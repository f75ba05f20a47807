# Plans a change, applies it to staging, asks an admin, and applies the very same to production.
# It needs the environments `staging` and `production`, each with the variable TARGET and the secret DEPLOY_KEY.
# Protect `production` with `role:admin`, and no flow reaches it without an admin's yes. To try it with a pretend shop:
#
#   python examples/shop.py &
#   DEPLOY_KEY=demo-key sayso run examples/plan-and-apply.yaml --input replicas=3 --secret DEPLOY_KEY \
#     --var staging/TARGET=http://127.0.0.1:8100/staging --var production/TARGET=http://127.0.0.1:8100/production
kind: Flow
metadata:
  name: plan-and-apply
  labels: {team: platform}
spec:
  description: Plan a change, apply it to staging, ask, and apply the same plan to production.
  concurrency: {limit: 1}
  inputs:
    - {name: image, default: "shop:2.4"}
    - {name: replicas, type: integer, min: 1, max: 10, default: 2}
  steps:
    - id: current
      kind: http
      environment: staging
      url: ${{ vars.TARGET }}/settings
    - id: plan
      kind: run
      needs: current
      template:
        env: {CURRENT: "${{ steps.current.json }}", IMAGE: "${{ inputs.image }}", REPLICAS: "${{ inputs.replicas }}"}
        python: |
          import difflib, json, os
          from pathlib import Path

          current = json.loads(os.environ["CURRENT"])
          wanted = current | {"image": os.environ["IMAGE"], "replicas": int(os.environ["REPLICAS"])}
          before, after = ([f"{name}: {value}\n" for name, value in each.items()] for each in (current, wanted))
          Path("plan.diff").write_text("".join(difflib.unified_diff(before, after, "staging", "planned")))
          Path(os.environ["SAYSO_JSON"]).write_text(json.dumps(wanted))
    - id: staging
      kind: http
      needs: plan
      environment: staging
      method: PUT
      url: ${{ vars.TARGET }}/settings
      headers: {Authorization: "Bearer ${{ secrets.DEPLOY_KEY }}"}
      json: ${{ steps.plan.json }}
    - id: sign-off
      kind: approval
      needs: staging
      approvers: ["role:admin"]
      target: Staging runs ${{ inputs.image }}. Apply the same to production?
      files: [plan.diff]
    - id: production
      kind: http
      needs: sign-off
      environment: production
      method: PUT
      url: ${{ vars.TARGET }}/settings
      headers: {Authorization: "Bearer ${{ secrets.DEPLOY_KEY }}"}
      json: ${{ steps.plan.json }}
  outputs:
    production: ${{ steps.production.json }}
