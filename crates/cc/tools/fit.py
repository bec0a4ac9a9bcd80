"""Prints include/wavelift/math/coefficients.h. Needs mpmath."""

import textwrap
from collections.abc import Callable, Iterable

from mpmath import atan, chebyfit, cos, erf, erfc, exp, factorial, log, loggamma, mp, mpf, pi, sin, sqrt

mp.dps = 120
# Moves the nodes off the points where a function is only a limit.
HAIR = mpf(10) ** -25


def literal(value: mpf, kind: str) -> str:
    with mp.workprec(24 if kind == "float" else 53):
        digits, exponent = float(+value).hex().split("p")
    return f"{digits.rstrip('0').rstrip('.')}p{exponent}" + "f" * (kind == "float")


def wrapped(items: Iterable[str]) -> str:
    return textwrap.fill(", ".join(items), 110, initial_indent="      ", subsequent_indent="      ")


def fit(
    name: str, kind: str, meaning: str, function: Callable[[mpf], mpf], low: float, high: float, terms: int
) -> None:
    """Prints the polynomial that agrees with a function at the nodes of Chebyshev."""
    coefficients = chebyfit(function, [low + 2 * HAIR, high - HAIR], terms)
    print(f"\n// {meaning}, for x from {low} to {high}.")
    print(f"WAVELIFT_BOTH {kind} {name}({kind} x) {{\n  return polynomial(x,")
    print(wrapped(literal(value, kind) for value in reversed(coefficients)) + ");\n}")


def constant(name: str, value: mpf) -> None:
    """Splits a value into three doubles and three floats, whose sums are ever closer to it."""
    for kind, bits, suffix in ("double", 53, ""), ("float", 24, "_f"):
        parts: list[mpf] = []
        for _ in range(3):
            rest = value - sum(parts)
            with mp.workprec(bits):
                parts.append(+rest)
        listed = ", ".join(literal(part, kind) for part in parts)
        print(f"constexpr Constant<{kind}> {name}{suffix}{{{listed}}};")


def scaled_erfc(x: mpf) -> mpf:
    at = 4 * (1 + x) / (1 - x)
    return (1 + 2 * at) * exp(at * at) * erfc(at)


print("// Generated: python3 tools/fit.py > include/wavelift/math/coefficients.h")
print('#pragma once\n\n#include "pair.h"\n\nnamespace __wavelift {\n')
for name, value in [
    ("half_pi", pi / 2), ("log_of_2", log(2)), ("log_of_10", log(10)), ("log2_of_e", 1 / log(2)),
    ("log10_of_e", 1 / log(10)), ("two_thirds", mpf(2) / 3), ("root_of_half", sqrt(0.5)),
    ("two_over_root_pi", 2 / sqrt(pi)), ("log_root_two_pi", log(2 * pi) / 2),
]:
    constant(name, value)

print("\n// The bits of 2 / pi, after a word of zeros.")
print("WAVELIFT_BOTH unsigned long two_over_pi(int word) {\n  static constexpr unsigned long words[] = {")
with mp.workprec(1400):
    print(wrapped(f"{int(2 / pi * 2 ** (64 * word)) % 2**64:#018x}" for word in range(21)) + "};")
print("  return words[word];\n}")

for kind, exp_terms, log_terms, sine_terms in ("float", 5, 3, 3), ("double", 11, 9, 7):
    fit("exp_tail", kind, "(exp(x) - 1 - x - x^2 / 2) / x^3",
        lambda x: sum(x**n / factorial(n + 3) for n in range(50)), -0.35, 0.35, exp_terms)
    fit("atanh_tail", kind, "2 (atanh(s) - s - s^3 / 3) / s^5 where x = s^2",
        lambda x: sum(2 * x**n / (2 * n + 5) for n in range(50)), 0, 0.0295, log_terms)
    fit("sine_tail", kind, "(sin(r) - r) / r^3 where x = r^2",
        lambda x: (sin(sqrt(x)) / sqrt(x) - 1) / x, 0, 0.63, sine_terms + (kind == "float"))
    fit("cosine_tail", kind, "(cos(r) - 1 + r^2 / 2) / r^4 where x = r^2",
        lambda x: (cos(sqrt(x)) - 1 + x / 2) / x**2, 0, 0.63, sine_terms)
fit("atan_tail", "double", "(atan(t) - t) / t^3 where x = t^2",
    lambda x: (atan(sqrt(x)) / sqrt(x) - 1) / x, 0, 0.172, 12)
fit("erf_tail", "double", "erf(t) / t - 1 where x = t^2", lambda x: erf(sqrt(x)) / sqrt(x) - 1, 0, 1, 13)
fit("erfcx_tail", "double", "(1 + 2 t) erfcx(t) - 1 where x = (t - 4) / (t + 4)",
    lambda x: scaled_erfc(x) - 1, -1, 1, 26)
for zero in 1, 2:
    fit(f"lgamma_near_{zero}", "double", f"lgamma({zero} + x) / x",
        lambda x: loggamma(zero + x) / x, -0.125, 0.125, 15)
fit("stirling_tail", "double", "t (lgamma(t) - (t - 1 / 2) log(t) + t - log(2 pi) / 2) where x = 1 / t^2",
    lambda x: (loggamma(x**-0.5) + (x**-0.5 - 0.5) * log(x) / 2 + x**-0.5 - log(2 * pi) / 2) / sqrt(x), 0, 0.0101, 8)
print("\n} // namespace __wavelift")
