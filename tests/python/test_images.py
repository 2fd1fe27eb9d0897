"""PNG and JPEG, against Pillow, and against files built here for what Pillow cannot write."""

import io
import itertools
import struct
import unittest
import zlib

import numpy as np
from forms import from_npy, npy
from harness import Server
from PIL import Image

PNG, JPEG = "image/png", "image/jpeg"
COLOR_TYPES = {1: 0, 2: 4, 3: 2, 4: 6}  # by channels
PASSES = [(0, 0, 8, 8), (0, 4, 8, 8), (4, 0, 8, 4), (0, 2, 4, 4), (2, 0, 4, 2), (0, 1, 2, 2)]
PASSES += [(1, 0, 2, 1)]


def noise(channels, depth=8, size=(13, 11)):
    samples = np.random.default_rng(channels).integers(2**depth, size=(*size, channels))
    return samples.astype("u2" if depth == 16 else "u1")


def picture(samples):
    return Image.fromarray(samples[..., 0] if samples.shape[2] == 1 else samples)


def saved(image, kind="PNG", **options):
    file = io.BytesIO()
    image.save(file, kind, **options)
    return file.getvalue()


def opened(file):
    return np.atleast_3d(Image.open(io.BytesIO(file)))


def chunk(kind, data):
    return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))


def assembled(shape, depth, data, extra=b"", interlaced=False):
    header = struct.pack(
        ">IIBBBBB", shape[1], shape[0], depth, COLOR_TYPES[shape[2]], 0, 0, interlaced
    )
    body = chunk(b"IDAT", zlib.compress(data)) + chunk(b"IEND", b"")
    return b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR", header) + extra + body


def built(samples, depth, extra=b"", interlaced=False):
    data = b""
    for top, left, down, across in PASSES if interlaced else [(0, 0, 1, 1)]:
        for row in samples[top::down, left::across]:
            bits = np.unpackbits(row.astype(">u2").reshape(-1, 1).view("u1"), axis=1)
            data += b"\0" + np.packbits(bits[:, -depth:]).tobytes() if row.size else b""
    return assembled(samples.shape, depth, data, extra, interlaced)


class ImageTest(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.server = Server("--max-body", "16M", "--max-memory", "64M")
        cls.addClassCleanup(cls.server.close)

    def send(self, path, file, kind=PNG, method="POST"):
        return self.server.send(method, path, file, {"Content-Type": kind})

    def read(self, file, kind=PNG, path="/identity?"):
        reply = self.send(f"{path}&format=npy", file, kind)
        self.assertEqual(reply.status, 200, reply.body)
        return from_npy(reply.body)

    def write(self, array):
        return self.send("/identity?format=png", npy(array), "application/x-npy")

    def assert_reads(self, file, samples, kind=PNG):
        raw = self.read(file, kind, f"/identity?dtype={samples.dtype}")
        np.testing.assert_array_equal(raw, samples, strict=True)
        fractions = samples.astype("f4") / np.float32(np.iinfo(samples.dtype).max)
        np.testing.assert_array_equal(self.read(file, kind), fractions, strict=True)

    def assert_refused(self, reply, status, words):
        self.assertEqual(reply.status, status, reply.body[:300])
        self.assertIn(words, reply.json()["detail"])

    def test_what_pillow_writes(self):
        for samples in *(noise(channels) for channels in COLOR_TYPES), noise(1, 16):
            self.assert_reads(saved(picture(samples)), samples)
        bilevel = picture(noise(1)).convert("1")
        self.assert_reads(saved(bilevel), np.atleast_3d(bilevel.convert("L")))
        for colors in 2, 4, 16, 200:
            indexed = picture(noise(3)).quantize(colors)
            self.assert_reads(saved(indexed), np.array(indexed.convert("RGB")))
            file = saved(indexed, transparency=b"\x80")
            self.assert_reads(file, np.array(Image.open(io.BytesIO(file)).convert("RGBA")))

    def test_every_depth_interlaced_or_not(self):
        forms = [(1, 1), (1, 2), (1, 4), *itertools.product(COLOR_TYPES, (8, 16))]
        for (channels, depth), interlaced, size in itertools.product(
            forms, (0, 1), [(1, 1), (13, 11)]
        ):
            with self.subTest(channels=channels, depth=depth, interlaced=interlaced, size=size):
                samples = noise(channels, depth, size)
                white = np.iinfo(samples.dtype).max
                widened = samples * samples.dtype.type(white // (2**depth - 1))
                self.assert_reads(built(samples, depth, b"", interlaced), widened)
                if channels in (1, 3):
                    clear = chunk(b"tRNS", samples[0, 0].astype(">u2").tobytes())
                    alpha = (samples != samples[0, 0]).any(axis=2) * white
                    expected = np.dstack([widened, alpha]).astype(samples.dtype)
                    self.assert_reads(built(samples, depth, clear, interlaced), expected)

    def test_jpeg(self):
        for channels, progressive, subsampling in itertools.product((1, 3), (0, 1), (0, 2)):
            image = picture(noise(channels, size=(37, 50)))
            file = saved(image, "JPEG", progressive=progressive, subsampling=subsampling)
            self.assert_reads(file, opened(file), JPEG)
        turned = Image.Exif()
        turned[0x0112] = 6
        self.assertEqual(self.read(saved(image, "JPEG", exif=turned), JPEG).shape, (37, 50, 3))
        self.assert_refused(
            self.send("/sum", saved(image.convert("CMYK"), "JPEG"), JPEG), 400, "CMYK"
        )

    def test_dtypes(self):
        samples = noise(3)
        file = saved(picture(samples))
        for query in "dtype=int32", "D_Type=Int32", "dtype=%22int32%22":
            np.testing.assert_array_equal(self.read(file, path=f"/cast?{query}"), samples)
        np.testing.assert_array_equal(
            self.read(file, path="/identity?dtype=float64"), samples / 255
        )
        self.assertEqual(self.read(file, path="/multiply?y=2").dtype, "f4")
        self.assert_refused(self.send("/sum?dtype=uint8", built(noise(1, 16), 16)), 422, "uint16")
        self.assertEqual(self.send("/variables/v?dtype=uint8", file, method="PUT").status, 201)
        stored = self.server.send("GET", "/variables/v", headers={"Accept": PNG})
        np.testing.assert_array_equal(opened(stored.body), samples)
        nodes = {"x": {"op": "placeholder", "dtype": "uint8"}}
        self.server.send("PUT", "/graphs/g", {"nodes": nodes})
        np.testing.assert_array_equal(self.read(file, path="/graphs/g/run?"), samples)

    def test_pillow_reads_ours(self):
        for samples in *(noise(channels, size=(90, 400)) for channels in COLOR_TYPES), noise(1, 16):
            np.testing.assert_array_equal(opened(self.write(samples).body), samples)
        for channels in COLOR_TYPES:
            samples = noise(channels, 16)
            self.assert_reads(self.write(samples).body, samples)
        ramp = np.array([[-1, np.nan, 0.1, 0.5, 1, 2, np.inf]])
        for dtype in "f2", "f4", "f8":
            written = opened(self.write(ramp.astype(dtype)).body).ravel().tolist()
            self.assertEqual(written, [0, 0, 25 if dtype == "f2" else 26, 128, 255, 255, 255])

    def test_a_png_is_resized(self):
        samples = noise(4)
        reply = self.send("/resize?size=26,22&method=nearest&format=png", saved(picture(samples)))
        self.assertEqual(reply.headers["Content-Type"], PNG)
        np.testing.assert_array_equal(opened(reply.body), samples.repeat(2, 0).repeat(2, 1))

    def test_what_png_cannot_hold(self):
        for shape in (3,), (2, 2, 5), (0, 2), (1, 2, 2, 3):
            self.assert_refused(self.write(np.zeros(shape)), 406, "reshape")
        self.assert_refused(self.write(np.zeros((2, 2), "i4")), 406, "cast")

    def test_every_truncation_is_refused(self):
        image = picture(noise(3, size=(4, 4)))
        files = [(saved(image), PNG), (saved(image, "JPEG", optimize=True), JPEG)]
        for file, kind in *files, (saved(image, "JPEG", progressive=True), JPEG):
            for length in range(len(file)):
                self.assertEqual(self.send("/sum", file[:length], kind).status, 400, (kind, length))

    def test_damage_is_refused(self):
        file = saved(picture(noise(3)))
        self.assert_refused(self.send("/sum", file[:60] + b"?" + file[61:]), 400, "damaged")
        self.assert_refused(self.send("/sum", assembled((9, 9, 1), 8, bytes(20))), 400, "PNG")

    def test_the_wrong_content_type_is_named(self):
        for kind, name, other in (PNG, "PNG", JPEG), (JPEG, "JPEG", PNG):
            for sent in other, "application/octet-stream":
                reply = self.send("/sum", saved(picture(noise(3)), name), sent)
                self.assert_refused(reply, 400, f"Content-Type: {kind}")

    def test_a_vast_image_is_refused_by_its_header(self):
        for shape in (5000, 5000, 1), (2**31 - 1, 2**20, 4):
            self.assert_refused(self.send("/sum", assembled(shape, 8, b"")), 413, "--max-body")
        self.assert_refused(
            self.send("/sum", assembled((4000, 4000, 1), 8, b"")), 413, "--max-memory"
        )
        file = saved(picture(noise(3)), "JPEG")
        at = file.index(b"\xff\xc0") + 5
        vast = file[:at] + struct.pack(">HH", 60000, 60000) + file[at + 4 :]
        self.assert_refused(self.send("/sum", vast, JPEG), 413, "--max-body")

    def test_compressed_notes_are_never_expanded(self):
        notes = chunk(b"zTXt", b"a\0\0" + zlib.compress(bytes(2**20))) * 2000
        self.assert_reads(built(noise(3), 8, notes), noise(3))

    def test_scans_are_bounded(self):
        file = saved(Image.new("L", (8, 8)), "JPEG", progressive=True)
        head, *scans = file[:-2].split(b"\xff\xda")
        # The second scan, told to give full precision, may be sent any number of times.
        repeated = scans[1][:7] + b"\0" + scans[1][8:]
        bomb = b"\xff\xda".join([head, scans[0], *[repeated] * 200]) + b"\xff\xd9"
        self.assert_refused(self.send("/sum", bomb, JPEG), 413, "scans")
