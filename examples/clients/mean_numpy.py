"""Column means of a NumPy array, through the Python client: python3 mean_numpy.py"""

import os
import sys

import numpy as np

import tensord

url = os.environ.get("TENSORD_URL", "http://localhost:8080")
client = tensord.Client(url, key=os.environ.get("TENSORD_KEY"))
rows = np.array([[1, 2], [3, 5]], dtype=np.float32)

try:
    print("means:", *client.run("x.mean(axis=0)", x=rows))
except (tensord.Error, OSError) as error:
    sys.exit(str(error))

try:
    client.run("td.mean(x, axis=2)", x=rows)
except tensord.Error as error:
    print(f"refused: {error.code}: {error.detail}")
