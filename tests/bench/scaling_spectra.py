"""Fourier transforms, whose work grows as n log n at any length."""


def cases(n, rng):
    data = rng.random(n // 1000 * 1000)
    return {
        "rfft, one signal": ("rfft", {"input": data}),
        "rfft, many signals": ("rfft", {"input": data.reshape(-1, 1000)}),
        "fft, down columns": ("fft", {"input": data.reshape(-1, 1000), "axis": 0}),
        "fft, a large prime factor": ("fft", {"input": data[: data.size // 1009 * 1009]}),
    }
