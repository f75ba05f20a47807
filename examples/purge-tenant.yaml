# Archives one tenant's expired records and removes them. `nightly-cleanup` calls it once for each tenant.
#
#   sayso run examples/purge-tenant.yaml --input tenant=north
kind: Flow
metadata:
  name: purge-tenant
  labels: {team: data}
spec:
  description: Archive a tenant's expired records, check the archive, and remove the originals.
  inputs:
    - {name: tenant, description: Whose records to purge, required: true, choices: [north, south, west]}
    - {name: expired, description: How many sample records to make, default: "40"}
  steps:
    - id: purge
      kind: run
      description: Remove the records only once their archive reads back the same.
      template:
        env: {TENANT: "${{ inputs.tenant }}", EXPIRED: "${{ inputs.expired }}"}
        script: |
          awk 'BEGIN { for (n = 1; n <= ENVIRON["EXPIRED"] + 0; n++) print ENVIRON["TENANT"] "," n }' > expired.csv
          gzip -c expired.csv > "$TENANT.csv.gz"
          gzip -dc "$TENANT.csv.gz" | cmp - expired.csv
          awk 'END { print "purged=" NR }' expired.csv | tee "$SAYSO_OUTPUTS"
          rm expired.csv

  outputs:
    purged: ${{ steps.purge.outputs.purged }}
