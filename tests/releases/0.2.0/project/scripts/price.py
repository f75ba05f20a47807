import json
import os
import sys
from pathlib import Path

# Too large to lie in its execution's row.
lines = [{"sku": f"A-{n}", "cents": n} for n in range(400)]
Path(os.environ["SAYSO_JSON"]).write_text(json.dumps({"region": sys.argv[1], "lines": lines}))
Path("prices.txt").write_text("400 prices\n")
