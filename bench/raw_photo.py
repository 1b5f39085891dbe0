"""Writes a synthetic raw photograph, for darktable to develop."""

import math
import random
import struct
from pathlib import Path

WIDTH, HEIGHT, TILE = 3072, 2048, 256
BYTE, TEXT, SHORT, LONG, FRACTION, SIGNED_FRACTION = 1, 2, 3, 4, 5, 10
PACKING = {BYTE: "B", TEXT: "B", SHORT: "H", LONG: "I", FRACTION: "I", SIGNED_FRACTION: "i"}


def mosaic() -> bytes:
    """Waves, discs and noise behind a Bayer filter."""
    noise = random.Random(1)

    def sample(x: int, y: int) -> int:
        phase = 2 * (x % 2 + y % 2)
        light = 0.3 + 0.2 * math.sin(2 * math.pi * x / TILE + phase) * math.cos(2 * math.pi * y / TILE)
        return int(512 + 12000 * light * (1 + (math.hypot(x - 128, y - 128) < 60)) + noise.gauss(0, 25))

    rows = (struct.pack(f"<{TILE}H", *(sample(x, y) for x in range(TILE))) * (WIDTH // TILE) for y in range(TILE))
    return b"".join(rows) * (HEIGHT // TILE)


def write_raw_photo(path: Path) -> None:
    pixels = mosaic()
    colour_matrix = [6722, -635, -963, -4287, 12460, 2028, -908, 2162, 5668]
    tags: dict[int, tuple[int, list[int]]] = {  # Numbered as in the TIFF 6 and DNG 1.4 specifications.
        254: (LONG, [0]),
        256: (LONG, [WIDTH]),
        257: (LONG, [HEIGHT]),
        258: (SHORT, [16]),
        259: (SHORT, [1]),
        262: (SHORT, [32803]),
        271: (TEXT, [*b"Test\0"]),
        272: (TEXT, [*b"Synthetic\0"]),
        273: (LONG, [8]),
        277: (SHORT, [1]),
        278: (LONG, [HEIGHT]),
        279: (LONG, [len(pixels)]),
        33421: (SHORT, [2, 2]),
        33422: (BYTE, [0, 1, 1, 2]),
        50706: (BYTE, [1, 4, 0, 0]),
        50708: (TEXT, [*b"Test Synthetic\0"]),
        50714: (SHORT, [512]),
        50717: (SHORT, [16383]),
        50721: (SIGNED_FRACTION, [part for entry in colour_matrix for part in (entry, 10000)]),
        50728: (FRACTION, [50, 100, 1, 1, 65, 100]),
        50778: (SHORT, [21]),
    }
    body, directory = pixels, struct.pack("<H", len(tags))
    for tag, (kind, values) in tags.items():
        data = struct.pack(f"<{len(values)}{PACKING[kind]}", *values)
        if len(data) > 4:
            data, body = struct.pack("<I", 8 + len(body)), body + data + bytes(len(data) % 2)
        directory += struct.pack("<HHI4s", tag, kind, len(values) // (2 if kind >= FRACTION else 1), data)
    path.write_bytes(b"II*\0" + struct.pack("<I", 8 + len(body)) + body + directory + bytes(4))
