# Builds an archive, checks it two ways, asks, waits for the release window, and publishes.
#
#   sayso run examples/release.yaml --event window-open
kind: Flow
metadata:
  name: release
  labels: {team: platform}
spec:
  description: Build and check a release archive, ask, wait for the release window, then publish it.
  drive: releases # Each execution keeps its folder in this drive.
  timeout_seconds: 604800
  inputs:
    - name: version
      description: The version to release
      default: 1.4.0
    - name: channel
      description: Where to publish it
      default: beta
      choices: [beta, stable]
  steps:
    - id: build
      kind: run
      description: Pack the program into an archive.
      retry: {max: 0}
      template:
        env: {VERSION: "${{ inputs.version }}"}
        script: |
          case "$VERSION" in "" | *[!0-9.]*) echo "A version holds only digits and dots." >&2; exit 1 ;; esac
          mkdir -p greeter/bin
          printf '#!/bin/sh\necho "greeter %s"\n' "$VERSION" > greeter/bin/greet
          chmod +x greeter/bin/greet
          printf '# greeter %s\n\nRun `bin/greet` to see the version.\n' "$VERSION" > NOTES.md
          [ -z "${SAYSO_FEEDBACK:-}" ] || printf '\n%s\n' "$SAYSO_FEEDBACK" >> NOTES.md
          cp NOTES.md greeter/
          tar -czvf "greeter-$VERSION.tar.gz" greeter
          echo "archive=greeter-$VERSION.tar.gz" >> "$SAYSO_OUTPUTS"

    - id: smoke-test
      kind: run
      description: Unpack the archive and run the program.
      needs: [build]
      template:
        script: |
          tar -xzf ${{ steps.build.outputs.archive }} -C "$HOME"
          sh "$HOME/greeter/bin/greet" | grep -Fx "greeter ${{ inputs.version }}"

    - id: checksum
      kind: run
      description: Record the size and checksum.
      needs: [build]
      template:
        script: |
          cksum ${{ steps.build.outputs.archive }} | tee CHECKSUM
          awk '{ print "crc=" $1; print "bytes=" $2 }' CHECKSUM >> "$SAYSO_OUTPUTS"

    - id: sign-off
      kind: approval
      needs: [smoke-test, checksum]
      approvers: ["role:admin"]
      files: [NOTES.md, "${{ steps.build.outputs.archive }}"]
      restart_from: build # Request changes builds again, and adds the comment to the notes.
      target: >-
        Publish ${{ steps.build.outputs.archive }} (${{ steps.checksum.outputs.bytes }} bytes)
        to ${{ inputs.channel }}?

    - id: window
      kind: wait_event
      description: Wait for the release window. Send its event from this step's panel.
      needs: [sign-off]
      name: window-open

    - id: publish
      kind: run
      description: Copy the archive to its channel.
      needs: [window]
      retry: {max: 3, backoff_seconds: 10}
      template:
        script: |
          mkdir -p published/${{ inputs.channel }}
          cp ${{ steps.build.outputs.archive }} CHECKSUM published/${{ inputs.channel }}/
          ls -l published/${{ inputs.channel }}

  outputs:
    archive: ${{ steps.build.outputs.archive }}
    crc: ${{ steps.checksum.outputs.crc }}
    approved_by: ${{ steps.sign-off.outputs.decided_by }}
