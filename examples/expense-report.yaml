# Adds up a month of expenses, has an agent point out what is unusual, and asks before it writes the payment file.
#
#   sayso run examples/expense-report.yaml
kind: Flow
metadata:
  name: expense-report
  labels: {team: finance}
spec:
  description: Total the month's expenses, have them audited, and ask before paying.
  inputs:
    - name: month
      description: The month to settle
      default: March
      choices: [January, February, March]
    - name: limit
      description: A total above this needs an approval
      default: "500"
  steps:
    - id: collect
      kind: run
      description: Export the month from a sample ledger.
      template:
        script: |
          cat > ledger.csv <<'CSV'
          January,Support,Headsets,186.00
          January,Platform,Domain renewals,94.20
          February,Design,Font licences,240.00
          February,Platform,Load balancer,410.75
          March,Platform,Build servers,412.50
          March,Support,Help desk seats,180.00
          March,Design,Usability study,1450.00
          March,Platform,Backups,96.30
          March,Support,Help desk seats,180.00
          CSV
          grep "^${{ inputs.month }}," ledger.csv | cut -d, -f2- | tee expenses.csv

    - id: total
      kind: run
      description: Add the expenses up.
      needs: [collect]
      template:
        script: |
          awk -F, '{ sum += $3 } END { printf "amount=%.2f\nitems=%d\n", sum, NR }' expenses.csv | tee "$SAYSO_OUTPUTS"

    - id: audit
      kind: agent
      description: Look for large and repeated items.
      needs: [collect]
      agent: expense-auditor
      input: /flow/expenses.csv

    - id: sign-off
      kind: approval
      needs: [total, audit]
      when: steps.total.outputs.amount > inputs.limit || steps.audit.outputs.findings > 0
      optional: true # A small, clean month is paid without asking.
      target: Pay ${{ steps.total.outputs.amount }} for ${{ steps.total.outputs.items }} expenses in ${{ inputs.month }}?
      files: [expenses.csv] # Shown with the request. If it changes, nothing is paid.
      wait_seconds: 604800

    - id: grace
      kind: sleep
      description: A moment in which the payment can still be cancelled.
      needs: [sign-off]
      seconds: 3

    - id: pay
      kind: run
      description: Write one transfer for each team.
      needs: [grace]
      template:
        script: |
          awk -F, '{ owed[$1] += $3 } END { for (team in owed) printf "%s,%.2f\n", team, owed[team] }' expenses.csv \
            | sort | tee payments.csv
          echo "transfers=$(grep -c . payments.csv)" >> "$SAYSO_OUTPUTS"

  outputs:
    paid: ${{ steps.total.outputs.amount }}
    transfers: ${{ steps.pay.outputs.transfers }}
    approved_by: ${{ steps.sign-off.outputs.decided_by || 'nobody had to' }}
---
# An agent is any program that reads a prompt and prints an answer. This one needs no model.
kind: Agent
metadata:
  name: expense-auditor
spec:
  description: Reads the CSV file that its prompt names, and reports large and repeated items.
  command:
    - sh
    - -c
    - |
      awk -F, -v outputs="$SAYSO_OUTPUTS" '
        $3 >= 1000 { found[++n] = sprintf("- **%s** (%s) is unusually large: %s.", $2, $1, $3) }
        seen[$0]++ { found[++n] = sprintf("- **%s** (%s) is listed twice at %s.", $2, $1, $3) }
        END {
          printf "I checked %d expenses, and %d may need a closer look.\n\n", NR, n
          for (i = 1; i <= n; i++) print found[i]
          printf "findings=%d\n", n > outputs
        }' "$(cat)"
