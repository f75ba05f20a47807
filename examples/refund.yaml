# Looks an order up, asks its manager, pays its money back once, and waits until the shop confirms that.
# It needs the variable SHOP and the secret SHOP_KEY. To try it with a pretend shop:
#
#   python examples/shop.py &
#   SHOP_KEY=demo-key sayso run examples/refund.yaml --input order=A-17 --var SHOP=http://127.0.0.1:8100 \
#     --secret SHOP_KEY --event 'refunded={"id": "R-1"}'
kind: Flow
metadata:
  name: refund
  labels: {team: support}
spec:
  description: Look an order up, ask, refund it with one request, and wait for the shop to confirm.
  inputs:
    - name: order
      description: The order's number, such as A-17.
      required: true
      pattern: "[A-Z]-[0-9]+"
  unique_key: ${{ inputs.order }} # Starting it again for the same order gives the first execution.
  steps:
    - id: look
      kind: http
      url: ${{ vars.SHOP }}/orders/${{ inputs.order }}
    - id: review
      kind: approval
      needs: look
      target: Refund ${{ steps.look.json.total }} euros to ${{ steps.look.json.customer }}?
      approvers: ["user:${{ steps.look.json.manager }}"] # The shop knows who manages the account.
      escalate: # After four hours, or at once if that manager is no member here.
        - {after_seconds: 14400, to: ["role:admin"]}
    - id: pay
      kind: http
      needs: review
      method: POST
      url: ${{ vars.SHOP }}/orders/${{ inputs.order }}/refund
      headers: {Authorization: "Bearer ${{ secrets.SHOP_KEY }}"}
      json: {amount: "${{ steps.look.json.total }}"}
      retry: {max: 3, backoff_seconds: 5} # Safe, since every attempt sends the same Idempotency-Key.
    - id: confirmation
      kind: wait_event
      needs: pay
      name: refunded
      key: ${{ inputs.order }}
      timeout_seconds: 86400
  outputs:
    refund: ${{ steps.confirmation.json.id }}
    approved_by: ${{ steps.review.outputs.decided_by }}
