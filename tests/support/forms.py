"""Tensors and nodes, as requests and answers write them."""

import base64
import io

import numpy as np

NPY = {"Content-Type": "application/x-npy"}


def op(op_name, **arguments):
    return {"op": op_name, **arguments}


def placeholder(**arguments):
    return op("placeholder", **arguments)


def ref(name, **more):
    return {"ref": name, **more}


def variable(name, **more):
    return {"variable": name, **more}


def npy(array):
    file = io.BytesIO()
    np.save(file, array)
    return file.getvalue()


def from_npy(file):
    return np.load(io.BytesIO(file))


def encoded(value):
    if isinstance(value, np.ndarray | np.generic):
        if value.dtype.kind in "OU":
            return {"dtype": "string", "shape": value.shape, "data": value.ravel().tolist()}
        text = base64.b64encode(value.tobytes()).decode()
        return {"dtype": value.dtype.name, "shape": value.shape, "b64": text}
    if isinstance(value, dict):
        return {key: encoded(item) for key, item in value.items()}
    return [encoded(item) for item in value] if isinstance(value, list) else value


def decoded(value):
    if isinstance(value, list):
        return [decoded(item) for item in value]
    if "dense_shape" in value:
        return value
    if "dtype" not in value:
        return {key: decoded(item) for key, item in value.items()}
    if "b64" in value:
        return np.frombuffer(base64.b64decode(value["b64"]), value["dtype"]).reshape(value["shape"])
    return np.array(value["data"], object).reshape(value["shape"])
