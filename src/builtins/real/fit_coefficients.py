#!/usr/bin/env python3
"""Prints coefficients.h. Needs mpmath.

Each fit minimises the largest weighted error, by Lawson's reweighted least squares. Coefficients are rounded one at
a time, and those that remain are fitted again to make up for it.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import mpmath as mp  # type: ignore[import-untyped, import-not-found, unused-ignore]

Number = Any
Function = Callable[[Number], Number]
POINTS = 160
mp.mp.prec = 400


@dataclass(frozen=True)
class Precision:
    digits: int
    suffix: str

    def pick(self, for_float: Any, for_double: Any) -> Any:
        return for_float if self.suffix else for_double

    def round(self, x: Number) -> Number:
        with mp.workprec(self.digits):
            return +mp.mpf(x)

    def define(self, name: str, *values: Number, note: str = "") -> str:
        literals = []
        for value in values:
            fraction, exponent = float(self.round(value)).hex().split("p")
            literals.append(f"{fraction.rstrip('0').rstrip('.')}p{exponent}{self.suffix}")
        comment = f"// {note}\n" if note else ""
        return f"{comment}#define {name} {', '.join(literals)}"


def chebyshev_points(low: Number, high: Number) -> list[Number]:
    return [(low + high) / 2 + (high - low) / 2 * mp.cos(mp.pi * (i + 0.5) / POINTS) for i in range(POINTS)]


def minimax(columns: list[list[Number]], targets: list[Number], precision: Precision) -> list[Number]:
    """The rounded multiples of the columns whose sum is nearest to the targets."""

    def solve(free: list[list[Number]], rest: list[Number], weights: list[Number]) -> list[Number]:
        weighted = [[w * v for w, v in zip(weights, column, strict=True)] for column in free]
        gram = mp.matrix([[mp.fdot(a, b) for b in free] for a in weighted])
        return list(mp.lu_solve(gram, [mp.fdot(a, rest) for a in weighted]))

    weights = [mp.mpf(1)] * POINTS
    for _ in range(12):
        solution = solve(columns, targets, weights)
        errors = [abs(mp.fdot(row, solution) - t) for *row, t in zip(*columns, targets, strict=True)]
        largest = max(errors)
        weights = [w * e / largest for w, e in zip(weights, errors, strict=True)]
    rounded = []
    for i, column in enumerate(columns):
        rounded.append(precision.round(solve(columns[i:], targets, weights)[0]))
        targets = [t - rounded[-1] * v for t, v in zip(targets, column, strict=True)]
    return rounded


@dataclass(frozen=True)
class Fit:
    """whole(x) = head(x) + factor(x) * P(x), to a small error relative to scale(x), by default the whole."""

    name: str
    meaning: str
    terms: tuple[int, int]  # For float and double; zero if that type does not use it.
    span: tuple[Number, Number]
    whole: Function
    head: Function = lambda x: 0
    factor: Function = lambda x: 1
    scale: Function | None = None

    def lines(self, precision: Precision) -> Iterator[str]:
        count = precision.pick(*self.terms)
        if not count:
            return
        points = chebyshev_points(mp.mpf(self.span[0]), mp.mpf(self.span[1]))
        scales = [(self.scale or self.whole)(x) for x in points]
        factors = [self.factor(x) / s for x, s in zip(points, scales, strict=True)]
        targets = [(self.whole(x) - self.head(x)) / s for x, s in zip(points, scales, strict=True)]
        columns = [[f * x**k for x, f in zip(points, factors, strict=True)] for k in range(count)]
        solution = minimax(columns, targets, precision)
        error = max(abs(mp.fdot(row, solution) - t) for *row, t in zip(*columns, targets, strict=True))
        yield precision.define(self.name, *solution, note=f"{self.meaning}, to 2^{float(mp.log(error, 2)):.1f}")


def one(_: Number) -> Number:
    return 1


def same(x: Number) -> Number:
    return x


def square(x: Number) -> Number:
    return x * x


def odd(function: Function) -> Function:
    """f(x) / x as a function of x^2."""
    return lambda z: function(mp.sqrt(z)) / mp.sqrt(z)


def even(function: Function) -> Function:
    return lambda z: function(mp.sqrt(z))


def exponentials_and_logarithms() -> Iterator[Fit]:
    half = mp.mpf("0.5005")
    for name, base in ("EXP", mp.e), ("EXP2", mp.mpf(2)), ("EXP10", mp.mpf(10)):
        reach = half * mp.log(2, base)
        terms = (6 if name == "EXP10" else 5, 11)
        yield Fit(name, f"{name.lower()}(r) = 1 + r P(r)", terms, (-reach, reach), base.__pow__, one, same)
    reach = half * mp.ln2
    yield Fit("EXPM1", "expm1(r) = r + r^2 P(r)", (5, 10), (-reach, reach), mp.expm1, same, square)
    yield Fit("SINH", "sinh(x) = x + x^3 P(x^2)", (3, 7), (0, 1), odd(mp.sinh), one, same)
    f = (mp.sqrt(0.5) - 1, mp.sqrt(2) - 1)
    yield Fit("LOG", "log(1 + f) = f + f^2 P(f)", (8, 0), f, mp.log1p, same, square)
    yield Fit("LOG2", "log2(1 + f) = f P(f)", (9, 0), f, lambda x: mp.log(1 + x, 2), factor=same)
    yield Fit("LOG10", "log10(1 + f) = f P(f)", (9, 0), f, lambda x: mp.log10(1 + x), factor=same)
    z = (f[1] / (2 + f[1])) ** 2
    yield Fit("LOG", "2 atanh(s) = 2s + s^3 P(s^2)", (0, 7), (0, z), odd(lambda s: 2 * mp.atanh(s)), lambda _: 2, same)
    doubled = odd(lambda s: 2 * mp.atanh(s / 2))
    yield Fit("POW_LOG", "2 atanh(s/2) = s + s^3 P(s^2)", (3, 0), (0, 4 * z), doubled, one, same)
    meaning = "2 atanh(s/2) = s + s^3 / 12 + s^5 P(s^2)"
    yield Fit("POW_LOG", meaning, (0, 7), (0, 4 * z), doubled, lambda x: 1 + x / 12, square)


def trigonometry(precision: Precision) -> Iterator[Fit]:
    eighth = (0, (mp.pi / 4 * precision.pick(1.015, 1.0001)) ** 2)
    yield Fit("SINE", "sin(r) = r + r^3 P(r^2)", (3, 6), eighth, odd(mp.sin), one, same)
    yield Fit("COSINE", "cos(r) = 1 + r^2 P(r^2)", (3, 6), eighth, even(mp.cos), one, same)
    yield Fit("ARC_SINE", "asin(s) = s + s^3 P(s^2)", (5, 12), (0, 0.25), odd(mp.asin), one, same)
    yield Fit("ARC_TANGENT", "atan(q) = q + q^3 P(q^2)", (8, 19), (0, 1), odd(mp.atan), one, same)
    sine, cosine = odd(lambda t: mp.sinpi(2 * t)), even(lambda t: mp.cospi(2 * t))
    yield Fit("SINE_OF_TURNS", "sin(2 pi t) = t P(t^2)", (6, 0), (0, 0.25), sine, scale=lambda z: 1 / mp.sqrt(z))
    yield Fit("COSINE_OF_TURNS", "cos(2 pi t) = 1 + t^2 P(t^2)", (6, 0), (0, 0.25), cosine, one, same, one)


def error_functions(precision: Precision) -> Iterator[str]:
    centre, limit = precision.pick((2, 10.5), (4, 27.5))

    def smooth_part(t: Number) -> Number:
        a = centre * (1 + t) / (1 - t)
        return mp.erfc(a) * mp.exp(a * a) * (a + centre)

    yield precision.define("ERFC_CENTRE", centre)
    yield precision.define("ERFC_LIMIT", limit)
    meaning = "erfc(a) = exp(-a^2) P((a - centre) / (a + centre)) / (a + centre)"
    yield from Fit("ERFC", meaning, (9, 21), (-1, (limit - centre) / (limit + centre)), smooth_part).lines(precision)
    limit = precision.pick(3.875, 1)
    yield precision.define("ERF_LIMIT", limit)
    yield from Fit("ERF", "erf(a) = a P(a^2)", (0, 12), (0, limit**2), odd(mp.erf)).lines(precision)
    if precision.pick(True, False):
        yield from rational_erf(precision, limit)


def rational_erf(precision: Precision, limit: float) -> Iterator[str]:
    """Minimises (P - f Q) / (f Q), with the last round's Q below the line."""
    terms = 6
    points = chebyshev_points(mp.mpf(0), mp.mpf(limit) ** 2)
    values = [odd(mp.erf)(z) for z in points]
    denominator = [mp.mpf(1)]
    for _ in range(5):
        below = [mp.polyval(denominator[::-1], z) for z in points]
        columns = [[z**k / (f * q) for z, f, q in zip(points, values, below, strict=True)] for k in range(terms)]
        columns += [[-(z**k) / q for z, q in zip(points, below, strict=True)] for k in range(1, terms)]
        solution = minimax(columns, [1 / q for q in below], precision)
        denominator = [mp.mpf(1), *solution[terms:]]
    yield precision.define("ERF_NUMERATOR", *solution[:terms], note="erf(a) = a P(a^2) / Q(a^2)")
    yield precision.define("ERF_DENOMINATOR", *denominator)


def gamma_function(precision: Precision) -> Iterator[str]:
    start = 10

    def remainder(w: Number) -> Number:
        return mp.loggamma(1 / w) - (1 / w - 0.5) * mp.log(1 / w) + 1 / w - mp.log(2 * mp.pi) / 2

    yield precision.define("STIRLING_START", start)
    yield precision.define("HALF_LOG_TWO_PI", mp.log(2 * mp.pi) / 2)
    yield precision.define("PI_OVER_E_TO_THE_8", mp.pi / mp.exp(8))
    meaning = "What Stirling's formula leaves of lgamma(1/w) = w P(w^2)"
    yield from Fit("STIRLING", meaning, (0, 6), (0, start**-2), even(remainder), factor=mp.sqrt, scale=one).lines(
        precision
    )
    meaning = "1 / gamma(1 + t) = 1 + t P(t)"
    yield from Fit("RECIPROCAL_GAMMA", meaning, (0, 16), (-0.5, 0.5), lambda t: mp.rgamma(1 + t), one, same).lines(
        precision
    )


def in_parts(precision: Precision, name: str, value: Number, digits: dict[str, int]) -> Iterator[str]:
    """Each part is rounded down, so all are positive: that keeps the signs of zeros and infinities."""
    for part, count in digits.items():
        unit = mp.ldexp(1, mp.frexp(value)[1] - count)
        rounded = precision.round(value) if part == "LOW" else mp.floor(value / unit) * unit
        yield precision.define(f"{name}_{part}", rounded)
        value -= rounded


def definitions(precision: Precision) -> Iterator[str]:
    full = precision.digits
    # The high parts are short enough to multiply by any exponent exactly.
    short = {"HIGH": full - precision.pick(8, 11), "LOW": full}
    yield from in_parts(precision, "LN2", mp.ln2, short)
    yield from in_parts(precision, "LOG10_2", mp.log10(2), short)
    yield from in_parts(precision, "HALF_PI", mp.pi / 2, {"HIGH": full, "MIDDLE": full, "LOW": full})
    for fit in (*exponentials_and_logarithms(), *trigonometry(precision)):
        yield from fit.lines(precision)
    yield from error_functions(precision)
    if precision.pick(False, True):
        yield precision.define("TWELFTH_LOW", mp.mpf(1) / 12 - precision.round(mp.mpf(1) / 12))
        yield from gamma_function(precision)
    words = precision.pick(5, 19)
    with mp.workprec(64 * words + 64):
        bits = int(mp.ldexp(2 / mp.pi, 64 * words))
    yield "#define TWO_OVER_PI_WORDS " + ", ".join(f"{bits >> 64 * i & 2**64 - 1:#018x}" for i in range(words)[::-1])


def main() -> None:
    print("// Written by fit_coefficients.py, then formatted. This file is OpenCL C.\n#pragma once\n")
    print("#if REAL_BITS == 32", *definitions(Precision(24, "f")), sep="\n")
    print("#else", *definitions(Precision(53, "")), "#endif", sep="\n")


if __name__ == "__main__":
    main()
