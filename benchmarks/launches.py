"""Makes a launch file from the comment `/* launches [LAUNCH, ...] */` in a kernel's source.

A LAUNCH has `grid`, `group` and `args`. A later one repeats the first, with its own `grid` or `group` if it has one,
and with the arguments that its `set` gives by index. TYPE is i8 to i64, u8 to u64, f16, f32 or f64. An argument is:

    {TYPE: 5}, {TYPE: [1, 2]}           a scalar or a vector
    {"struct": [ARGUMENT, ...]}         values one after another
    {"local": BYTES}                    dynamic LDS
    {"list": TYPE, "values": [...]}     a buffer of these elements
    {"zeros": TYPE, "count": N}         a buffer of zeros
    {"blank": TYPE, "count": N}         a buffer of 0xcd bytes
    {"random": TYPE, "count": N}        a seeded buffer, which takes `min`, `max`, `step` and `sorted`

An output has `"out": {}` if it is exact, or else `"out": {"ulp": U, "abs": A}`.
"""

import json
import random
import struct
from pathlib import Path
from typing import Any

Json = dict[str, Any]

CODES = {"i8": "b", "i16": "h", "i32": "i", "i64": "q", "u8": "B", "u16": "H", "u32": "I", "u64": "Q",
         "f16": "e", "f32": "f", "f64": "d"}


def pack(kind: str, values: list[Any]) -> bytes:
    return struct.pack(f"<{len(values)}{CODES[kind]}", *values)


def unpack(kind: str, data: bytes) -> list[Any]:
    return [value for value, in struct.iter_unpack(f"<{CODES[kind]}", data)]


def element_type(argument: Json) -> str | None:
    return next((argument[key] for key in ("list", "zeros", "blank", "random") if key in argument), None)


def draw(argument: Json, generator: random.Random) -> float:
    kind = argument["random"]
    if kind.startswith("f"):
        value, step = generator.uniform(argument["min"], argument["max"]), argument.get("step")
        return float(round(value / step) * step) if step else value
    span = 1 << int(kind[1:])
    lowest = -span // 2 if kind.startswith("i") else 0
    return generator.randint(argument.get("min", lowest), argument.get("max", lowest + span - 1))


def value_bytes(argument: Json) -> bytes:
    [(kind, value)] = argument.items()
    if kind == "struct":
        return b"".join(map(value_bytes, value))
    return pack(kind, value if isinstance(value, list) else [value])


def make_argument(argument: Json, generator: random.Random) -> Json:
    kind = element_type(argument)
    if kind is None:
        return argument if "local" in argument else {"value": value_bytes(argument).hex()}
    if "list" in argument:
        return {"buffer": pack(kind, argument["values"]).hex()}
    if "random" in argument:
        values = [draw(argument, generator) for _ in range(argument["count"])]
        return {"buffer": pack(kind, sorted(values) if argument.get("sorted") else values).hex()}
    return {"buffer": ("cd" if "blank" in argument else "00") * (int(kind[1:]) // 8 * argument["count"])}


def read_launches(source: Path) -> list[Json]:
    """An output's `expect` has its type and tolerance, and no values."""
    described = json.loads(source.read_text().partition("/* launches")[2].partition("*/")[0])
    launches = []
    for number, changes in enumerate(described):
        launch = described[0] | changes
        name, padding = f"{source.stem} {number + 1}", [1] * (3 - len(launch["grid"]))
        arguments = []
        for index, first in enumerate(described[0]["args"]):
            argument = changes.get("set", {}).get(str(index), first)
            arguments.append(make_argument(argument, random.Random(f"{name} {index}")))
            if "out" in argument:
                arguments[-1]["expect"] = {"type": element_type(argument), **argument["out"]}
        launches.append({"name": name, "kernel": source.stem, "grid": launch["grid"] + padding,
                         "group": launch["group"] + padding, "dims": len(launch["grid"]), "args": arguments})
    return launches
