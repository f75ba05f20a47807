# Runs a child flow for each data set, side by side, and writes up the results.
#
#   sayso run examples/backup-audit.yaml --with examples/restore-drill.yaml
kind: Flow
metadata:
  name: backup-audit
  labels: {team: platform}
spec:
  description: Run a restore drill for every data set, and write a report.
  on_failure: continue # One failed drill should not hide the result of the other.
  steps:
    - id: orders
      kind: flow
      flow: restore-drill
      inputs: {dataset: orders, rows: "2500"}

    - id: invoices
      kind: flow
      flow: restore-drill
      inputs: {dataset: invoices, rows: "800"}

    - id: report
      kind: run
      description: Write up what was restored.
      needs: [orders, invoices]
      template:
        script: |
          printf '%s: %s rows restored\n' \
            orders ${{ steps.orders.outputs.rows }} \
            invoices ${{ steps.invoices.outputs.rows }} | tee report.txt

  outputs:
    orders: ${{ steps.orders.outputs.rows }}
    invoices: ${{ steps.invoices.outputs.rows }}
