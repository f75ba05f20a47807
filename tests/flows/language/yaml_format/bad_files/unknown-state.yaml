metadata: {name: sample}
spec:
  steps:
    - {id: nap, kind: sleep, seconds: 1}
  outputs:
    slept: ${{ steps.nap.state == 'succeeded' || steps.nap.state != 'Done' || steps.nap.state == 'Skipped' }}
