"""The service a team would write instead of tensord: FastAPI, NumPy and orjson on uvloop.

It is tuned in good faith: no pydantic model, orjson in both directions, no garbage collector, one
worker a core. It answers the requests that service.py sends, in tensord's own format.
"""

import gc
import io

import numpy as np
import orjson
from fastapi import FastAPI, Request, Response

app = FastAPI()
gc.disable()


def tensor(value, dtype="float64") -> np.ndarray:
    if isinstance(value, dict):
        return np.asarray(value["data"], dtype=value["dtype"])
    return np.asarray(value, dtype=dtype)


def npy_view(body: bytes) -> np.ndarray:
    head = io.BytesIO(body[:4096])
    np.lib.format.read_magic(head)
    shape, _, dtype = np.lib.format.read_array_header_1_0(head)
    return np.frombuffer(body, dtype, offset=head.tell()).reshape(shape)


def reply(result: np.ndarray) -> Response:
    data = np.ascontiguousarray(result) if result.ndim else result.item()
    body = {"dtype": result.dtype.name, "shape": result.shape, "data": data}
    return Response(
        orjson.dumps(body, option=orjson.OPT_SERIALIZE_NUMPY), media_type="application/json"
    )


@app.get("/healthz")
async def healthz() -> Response:
    return Response(b"{}", media_type="application/json")


@app.post("/mean")
async def mean(request: Request) -> Response:
    body = await request.body()
    if request.headers.get("content-type") == "application/x-npy":
        return reply(npy_view(body).mean(int(request.query_params["axis"])))
    args = orjson.loads(body)
    return reply(np.asarray(tensor(args["input"]).mean(args.get("axis"))))


@app.post("/segment_mean")
async def segment_mean(request: Request) -> Response:
    args = orjson.loads(await request.body())
    data, ids = tensor(args["data"]), tensor(args["segment_ids"], "int64")
    starts = np.flatnonzero(np.r_[True, ids[1:] != ids[:-1]])
    counts = np.diff(np.r_[starts, len(ids)]).reshape(-1, *[1] * (data.ndim - 1))
    result = np.zeros((ids[-1] + 1, *data.shape[1:]), data.dtype)
    result[ids[starts]] = np.add.reduceat(data, starts, 0) / counts
    return reply(result)


@app.post("/reshape")
async def reshape(request: Request) -> Response:
    args = orjson.loads(await request.body())
    return reply(tensor(args["tensor"]).reshape(args["shape"]))
