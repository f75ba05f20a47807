metadata: {name: sample}
spec:
  steps:
    - id: send
      kind: run
      when: secrets.TOKEN != ''
      template:
        script: send --token ${{ secrets.TOKEN }}
        env: {FINE: "Bearer ${{ secrets.TOKEN }}", ODD: "${{ secrets.my-token }}"}
  outputs: {token: "${{ secrets.TOKEN }}"}
