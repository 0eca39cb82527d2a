import json

import numpy as np


def unpack(packed):
    """What the page reads from `pack`'s bytes."""
    body = 4 + int.from_bytes(packed[:4], "little")

    def revive(value):
        if "$array" not in value:
            return value
        return np.frombuffer(packed[body + value["start"] : body + value["end"]], dtype=value["$array"])

    return json.loads(packed[4:body], object_hook=revive)
