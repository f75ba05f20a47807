# Reads 5 MB of products with a Python script that has a dependency, and reorders the 300 that are nearly sold out.
# The scripts beside it are saved with it. It needs the variable SHOP. To try it with a pretend shop:
#
#   python examples/shop.py &
#   sayso run examples/stock-check/stock-check.yaml --var SHOP=http://127.0.0.1:8100
kind: Flow
metadata:
  name: stock-check
  labels: {team: warehouse}
spec:
  description: Find the products that are nearly sold out, and write an order for each.
  files: [scripts/]
  inputs:
    - {name: below, type: integer, min: 1, default: 5, description: Reorder what has less stock than this.}
  steps:
    - id: products
      kind: http
      url: ${{ vars.SHOP }}/products
      save_to: products.json
    - id: sort
      kind: run
      needs: products
      template:
        python: scripts/sort.py
        args: ["${{ inputs.below }}"]
    - id: reorder
      kind: run
      needs: sort
      for_each: ${{ steps.sort.json.low }}
      max_failed: 10
      template:
        command: [$SAYSO_SOURCE/scripts/reorder.sh, "${{ item.sku }}"]
  outputs:
    checked: ${{ length(steps.sort.json.products) }}
    reordered: ${{ steps.reorder.outputs.succeeded }}
