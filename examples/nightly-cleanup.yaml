# Finds the tenants that have expired records, and purges each in a child flow. It asks first only for a large purge.
#
#   sayso run examples/nightly-cleanup.yaml --with examples/purge-tenant.yaml --input days=7
#   sayso rehearse examples/nightly-cleanup.yaml
kind: Flow
metadata:
  name: nightly-cleanup
  labels: {team: data}
spec:
  description: Purge every tenant's expired records, and ask first if there are more than 500.
  # To have it run every night, take the marks off these lines:
  # triggers:
  #   - {cron: 30 2 * * *, timezone: Europe/Berlin}
  inputs:
    - name: days
      description: How many days of records to keep
      default: "90"
  steps:
    - id: find
      kind: run
      description: Make sample records, and count the expired ones by tenant.
      template:
        env: {DAYS: "${{ inputs.days }}"}
        script: |
          awk 'BEGIN { split("north south west", tenant); for (n = 1; n <= 1200; n++) print tenant[n % 3 + 1], n % 100 }' > records.txt
          awk '$2 > ENVIRON["DAYS"] + 0 { print $1 }' records.txt | sort | uniq -c > expired.txt
          awk 'BEGIN { printf "[" } { printf "%s{\"tenant\": \"%s\", \"expired\": %d}", (NR > 1 ? ", " : ""), $2, $1 }
               END { print "]" }' expired.txt | tee tenants.json
          awk '{ all += $1 } END { print "expired=" all + 0 }' expired.txt >> "$SAYSO_OUTPUTS"

    - id: confirm
      kind: approval
      needs: [find]
      when: steps.find.outputs.expired > 500
      optional: true # A small purge goes ahead without asking.
      files: [tenants.json]
      wait_seconds: 43200
      target: Purge ${{ steps.find.outputs.expired }} records? That is more than usual.

    - id: purge
      kind: flow
      needs: [confirm]
      flow: purge-tenant
      for_each: {file: tenants.json}
      max_parallel: 2
      retry: {max: 2} # A purge is safe to repeat. Behind an approval, it would else be tried once.
      inputs:
        tenant: ${{ item.tenant }}
        expired: ${{ item.expired }}

  outputs:
    records: ${{ steps.find.outputs.expired }}
    tenants: ${{ steps.purge.outputs.succeeded }}
