# /// script
# dependencies = ["tabulate>=0.9"]
# ///
import json
import os
import sys
from pathlib import Path

from tabulate import tabulate

products = json.loads(Path("products.json").read_text())
low = [product for product in products if product["stock"] < int(sys.argv[1])]
print(tabulate([(product["sku"], product["stock"]) for product in low], ("Product", "Stock")))
Path(os.environ["SAYSO_JSON"]).write_text(json.dumps({"products": products, "low": low}))
