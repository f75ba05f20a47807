metadata: {name: sample}
spec:
  inputs: [{name: region}]
  steps:
    - {id: a, kind: http, url: example.com/orders}
    - {id: b, kind: http, url: "https://${{ inputs.region }}.example.com/"}
    - {id: c, kind: http, url: "https://example.com", json: {a: 1}, headers: {Host: a, X-A: b, x-a: c}}
    - {id: d, kind: http, url: "https://example.com", method: post, json: "{a: 1}", body: a, network: false}
    - {id: e, kind: http, url: "https://example.com", save_to: "../${{ secrets.KEY }}"}
    - {id: f, kind: http, url: "https://example.com", method: PUT, json: [{a: "${{ steps.a.json.id }}"}]}
