"""The string ops. The server tiles a few texts, so that the request stays small."""


def cases(n, rng):
    texts = [f"{value:.6f}" for value in rng.random(1000)]
    tiled = {"op": "tile", "input": texts, "multiples": [n // 4000]}
    return {
        "string_join": ("string_join", {"inputs": [tiled, "x"], "separator": "-"}),
        "string_to_number": ("string_to_number", {"input": tiled}),
        "substr": ("substr", {"input": tiled, "pos": -5, "len": 3}),
        "substr at every position": (
            "substr",
            {"input": "é" * (n // 4), "pos": {"op": "range", "limit": n // 4}, "len": 2},
        ),
    }
