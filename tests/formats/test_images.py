"""PNG and JPEG, against Pillow, and against files built here for what Pillow cannot write."""

import io
import itertools
import struct
import zlib

import numpy as np
from PIL import Image, ImageOps

from tests.support.forms import from_npy, npy, op, placeholder, ref
from tests.support.harness import Server
from tests.support.replies import ReplyTest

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


def exif(orientation, order=">", kind=3):
    """A directory in which the orientation follows another entry."""
    value = struct.pack(order + ("H2x" if kind == 3 else "I"), orientation)
    head = (b"MM" if order == ">" else b"II") + struct.pack(f"{order}HI2xH", 42, 10, 2)
    make = struct.pack(f"{order}HHI4s", 0x010F, 2, 4, b"abc")
    return head + make + struct.pack(f"{order}HHI", 0x0112, kind, 1) + value + bytes(4)


def with_app1(jpeg, *segments):
    marked = (b"\xff\xe1" + struct.pack(">H", len(data) + 2) + data for data in segments)
    return jpeg[:2] + b"".join(marked) + jpeg[2:]


def upright(file):
    return np.atleast_3d(ImageOps.exif_transpose(Image.open(io.BytesIO(file))))


class ImageTest(ReplyTest):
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

    def write(self, array, query="format=png"):
        return self.send(f"/identity?{query}", npy(array), "application/x-npy")

    def assert_reads(self, file, samples, kind=PNG):
        raw = self.read(file, kind, f"/identity?dtype={samples.dtype}")
        np.testing.assert_array_equal(raw, samples, strict=True)
        fractions = samples.astype("f4") / np.float32(np.iinfo(samples.dtype).max)
        np.testing.assert_array_equal(self.read(file, kind), fractions, strict=True)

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

    def test_cmyk_and_ycck_become_rgb(self):
        inks = Image.fromarray(noise(4, size=(37, 50)), "CMYK")
        for progressive in 0, 1:
            cmyk = saved(inks, "JPEG", progressive=progressive, quality=95)
            at = cmyk.index(b"Adobe") + 11  # of the colour transform
            for file in cmyk, cmyk[:at] + b"\2" + cmyk[at + 1 :], cmyk.replace(b"Adobe", b"other"):
                self.assert_reads(file, np.array(Image.open(io.BytesIO(file)).convert("RGB")), JPEG)

    def test_every_orientation(self):
        for orientation, order, kind in itertools.product(range(10), "<>", (3, 4)):
            data = exif(orientation, order, kind)
            for channels in 1, 3:
                samples = noise(channels)
                png, jpeg = saved(picture(samples)), saved(picture(samples), "JPEG")
                for file, media_type in [
                    (with_app1(jpeg, b"other", b"Exif\0\0" + data), JPEG),
                    (built(samples, 8, chunk(b"eXIf", data)), PNG),
                    (png[:-12] + chunk(b"eXIf", data) + png[-12:], PNG),
                ]:
                    self.assert_reads(file, upright(file), media_type)
                    stored = self.read(file, media_type, "/identity?exif=ignore&dtype=uint8")
                    np.testing.assert_array_equal(stored, opened(file), strict=True)

    def test_a_large_or_deep_image_is_turned(self):
        for samples, depth in (noise(3, size=(301, 407)), 8), (noise(4, 16), 16):
            file = built(samples, depth, chunk(b"eXIf", exif(6)))
            self.assert_reads(file, np.rot90(samples, -1))
            self.assertEqual(self.read(file, path="/shape?")[0], samples.shape[1])

    def test_damaged_exif_turns_nothing(self):
        jpeg, data = saved(picture(noise(3)), "JPEG"), exif(6)
        damaged = [data[:length] for length in range(len(data) - 4)]
        damaged += [b"??" + data[2:], data[:4] + b"\xff" * 4 + data[8:], exif(6, kind=2)]
        for data in damaged:
            self.assert_reads(with_app1(jpeg, b"Exif\0\0" + data), opened(jpeg), JPEG)
            self.assert_reads(built(noise(3), 8, chunk(b"eXIf", data)), noise(3))

    def test_what_follows_an_image_is_ignored(self):
        image = picture(noise(3))
        second = with_app1(saved(picture(noise(1)), "JPEG"), b"Exif\0\0" + exif(6))
        video = b"\0\0\0\x18ftypmp42" + noise(4).tobytes()
        for trailer in second, video, chunk(b"eXIf", exif(6)), b"\0", b"\xff" * 9:
            self.assert_reads(saved(image) + trailer, noise(3))
            for progressive in 0, 1:
                file = saved(image, "JPEG", progressive=progressive)
                self.assert_reads(file + trailer, opened(file), JPEG)
        file = saved(image, "JPEG")
        for trailer in second, video, bytes(16):  # in place of the marker that ends it
            self.assert_reads(file[:-2] + trailer, opened(file), JPEG)

    def test_a_trailer_or_a_filler_does_not_stand_in_for_lost_pixels(self):
        image = picture(noise(3, size=(64, 64)))
        second, video = saved(picture(noise(1)), "JPEG"), noise(4, size=(99, 99)).tobytes()
        for progressive in 0, 1:
            file = saved(image, "JPEG", progressive=progressive)
            for trailer in second, video, b"U" * 99_999, b" " * 99_999:
                self.assert_refused(self.send("/sum", file[:-1500] + trailer, JPEG), 400, "JPEG")

    def test_text_does_not_stand_in_for_lost_pixels(self):
        file = saved(picture(noise(3, size=(64, 64))), "JPEG")
        page = b"<html><body>502 Bad Gateway</body></html>" * 999
        for lost in 40, 500, 1500:
            self.assert_refused(self.send("/sum", file[:-lost] + page, JPEG), 400, "JPEG")

    def test_a_phones_own_data_may_stand_for_the_end_marker(self):
        file = saved(picture(noise(3, size=(64, 64))), "JPEG")
        for trailer in b"\0\0\1\2maker's notes" * 9, b"only text, as a maker may write " * 9:
            self.assert_reads(file[:-2] + trailer, opened(file), JPEG)

    def test_zeros_do_not_stand_in_for_lost_pixels(self):
        file = saved(picture(noise(3, size=(64, 64))), "JPEG")
        self.assert_reads(file + bytes(99_999), opened(file), JPEG)
        self.assert_refused(self.send("/sum", file[:-500] + bytes(99_999), JPEG), 400, "cut short")

    def test_placeholders_keep_the_names_of_options(self):
        nodes = {
            "image": placeholder(dtype="uint8"),
            "exif": placeholder(),
            "quality": placeholder(),
        }
        nodes["sum"] = op("add", x=ref("exif"), y=ref("quality"))
        self.server.succeed("PUT", "/graphs/named", {"nodes": nodes, "fetch": "sum"})
        path = "/graphs/named/run?exif=6&quality=500"
        self.assertEqual(self.read(saved(picture(noise(3)), "JPEG"), JPEG, path), 506)

    def test_jpeg_is_written_as_pillow_writes_it(self):
        for channels, quality in itertools.product((1, 3), (None, 1, 90, 100)):
            samples = noise(channels, size=(90, 400))
            expected = opened(saved(picture(samples), "JPEG", quality=quality or 75))
            for array in samples, samples / np.float32(255), np.squeeze(samples):
                reply = self.write(
                    array, "format=jpeg" + (f"&quality={quality}" if quality else "")
                )
                self.assertEqual(reply.headers["Content-Type"], JPEG)
                np.testing.assert_array_equal(opened(reply.body), expected)

    def test_what_jpeg_cannot_hold(self):
        for shape in (3,), (2, 2, 5), (0, 2), (1, 2, 2, 3), (1, 65501):
            self.assert_refused(self.write(np.zeros(shape), "format=jpeg"), 406, "reshape")
        for array, advice in [
            (noise(2), "alpha"),
            (noise(4), "alpha"),
            (noise(3, 16), "PNG"),
            (np.zeros((2, 2), "i4"), "cast"),
        ]:
            self.assert_refused(self.write(array, "format=jpeg"), 406, advice)
        for quality in 0, 101, 0.9, "high", "":
            reply = self.write(noise(3), f"format=jpeg&quality={quality}")
            self.assert_refused(reply, 422, "1 to 100")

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
        files.append((with_app1(files[1][0], b"Exif\0\0" + exif(6)), JPEG))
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
