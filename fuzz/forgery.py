"""Checkpoints with one number or text changed, and with a checksum that matches."""

import random
import struct
import zlib

HEAD_SIZE = 20
CHECKSUM_SIZE = 4
ELEMENTS = "iIfd"
WHOLE_NUMBERS = (0, 1, 2, 7, 255, 100_000, 2**31 - 1)
OTHER_NUMBERS = (-1, -(2**31), 0.5, 1e30, float("inf"), float("nan"))
# An entry has several texts, which would otherwise be picked far more often than its numbers. Ints may number rows.
WEIGHTS = {"<B": 1, "<i": 60}


def fields_of(data: bytes) -> list[tuple[str, int, str, int]]:
    """Each run of numbers and each text: its entry's name, its offset, its format for `struct`, and its count."""
    fields = []
    at = HEAD_SIZE

    def number(form: str) -> int:
        nonlocal at
        at += struct.calcsize(form)
        return int(struct.unpack_from(form, data, at - struct.calcsize(form))[0])

    while at < len(data) - CHECKSUM_SIZE:
        length = number("<I")
        name = data[at : at + length].decode()
        at += length
        for _ in range(number("<I")):
            length = number("<I")
            fields.append((name, at, "<B", length))
            at += length
        form, count = "<" + ELEMENTS[number("<B")], number("<Q")
        fields.append((name, at, form, count))
        at += count * struct.calcsize(form)
    return [field for field in fields if field[3] > 0]


def forged(data: bytes) -> tuple[str, bytes]:
    """The name of the entry that is changed, and the whole file."""
    fields = fields_of(data)
    name, offset, form, count = random.choices(fields, [WEIGHTS.get(field[2], 20) for field in fields])[0]
    values = {"<B": b"09 -e.\xff", "<I": WHOLE_NUMBERS, "<i": (*WHOLE_NUMBERS, -1, -(2**31))}
    value = random.choice(values.get(form, (*WHOLE_NUMBERS, *OTHER_NUMBERS)))
    body = bytearray(data[:-CHECKSUM_SIZE])
    struct.pack_into(form, body, offset + random.randrange(count) * struct.calcsize(form), value)
    return name, bytes(body) + struct.pack("<I", zlib.crc32(body))
