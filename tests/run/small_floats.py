"""The floats of 4 to 16 bits as lists of their values, from the Open Compute Project's and AMD's definitions."""

import bisect
import functools
import math
import re

# The bits of the exponent and of the fraction.
SHAPES = {"f16": (5, 10), "bf16": (8, 7), "fp8": (4, 3), "bf8": (5, 2), "fp6": (2, 3), "bf6": (3, 2), "fp4": (2, 1)}


def bits_in(element):
    return int(re.search(r"\d+", element)[0])


class Format:
    def __init__(self, name, is_fnuz):
        exponent_bits, fraction_bits = SHAPES[name]
        self.bits = 1 + exponent_bits + fraction_bits
        self.sign, self.is_fnuz = 1 << (self.bits - 1), is_fnuz
        bias, steps = 2**(exponent_bits - 1) - 1 + is_fnuz, 2**fraction_bits
        self.has_infinity = exponent_bits >= 5 and not is_fnuz
        finite = self.sign - (steps if self.has_infinity else name == "fp8" and not is_fnuz)
        # One more than are finite: where a larger number would lie decides what overflows.
        self.magnitudes = [(code % steps + steps * (code >= steps)) * 2.0**(max(code // steps, 1) - bias) / steps
                           for code in range(finite + 1)]

    def value(self, code):
        magnitude = code % self.sign
        if magnitude >= len(self.magnitudes) - 1 or (self.is_fnuz and code == self.sign):
            is_infinite = self.has_infinity and magnitude == len(self.magnitudes) - 1
            return math.copysign(math.inf if is_infinite else math.nan, -(code // self.sign) or 1)
        return -self.magnitudes[magnitude] if code >= self.sign else self.magnitudes[magnitude]

    def round(self, number, random=None):
        """The value that it becomes: to nearest even, or up with a chance that 32 random bits decide."""
        values, size = self.magnitudes, abs(number)
        below = min(bisect.bisect_right(values, size), len(values) - 1) - 1
        part = (size - values[below]) / (values[below + 1] - values[below])
        code = below + (part + random / 2**32 >= 1 if random is not None else part > 0.5 or (part == 0.5 and below % 2))
        if code < len(values) - 1 or self.bits < 8:
            return math.copysign(values[min(code, len(values) - 2)], number)
        return math.copysign(math.inf, number) if self.has_infinity else math.nan

    def code(self, number):
        """Of a number that the format has."""
        return bisect.bisect_left(self.magnitudes, abs(number)) + self.sign * (number < 0)


@functools.cache
def format_of(name, gpu):
    return Format(name, gpu == "gfx942" and name.endswith("8"))


def pack_bits(codes, bits):
    return sum(code % 2**bits << bits * i for i, code in enumerate(codes))
