# Proves that a backup can be restored. `backup-audit` calls it once for each data set.
#
#   sayso run examples/restore-drill.yaml --input dataset=orders
kind: Flow
metadata:
  name: restore-drill
  labels: {team: platform}
spec:
  description: Back a data set up, restore it a batch at a time, and compare the copy with the original.
  inputs:
    - name: dataset
      description: What to back up
      required: true
      choices: [orders, invoices]
    - name: rows
      description: How many rows of sample data to make
      default: "2500"
  steps:
    - id: back-up
      kind: run
      description: Make sample data and compress it.
      template:
        env: {ROWS: "${{ inputs.rows }}"}
        script: |
          awk 'BEGIN { for (n = 1; n <= ENVIRON["ROWS"] + 0; n++) print n "," n * 7919 % 10007 }' > original.csv
          gzip -c original.csv > ${{ inputs.dataset }}.csv.gz
          echo "Backed up $(grep -c . original.csv) rows."

    - id: restore
      kind: run
      description: Restore up to 1,000 rows a round.
      needs: [back-up]
      repeat:
        until: steps.restore.outputs.left == 0
        max: 20
      template:
        script: |
          touch restored.csv
          gzip -dc ${{ inputs.dataset }}.csv.gz | awk -v had="$(wc -l < restored.csv)" '
            NR > had + 0 && NR <= had + 1000 { print >> "restored.csv"; had_now = NR }
            END { print "left=" (had_now ? NR - had_now : 0) }' | tee "$SAYSO_OUTPUTS"

    - id: compare
      kind: run
      description: Check the copy against the original.
      needs: [restore]
      retry: {max: 0}
      template:
        script: |
          cmp original.csv restored.csv
          echo "rows=$(grep -c . restored.csv)" | tee "$SAYSO_OUTPUTS"

  outputs:
    rows: ${{ steps.compare.outputs.rows }}
