"""Reductions of every type and operator, with operands such that any order gives the same bits and none overflows."""

from __future__ import annotations

from kernels import FLOATING, INTEGERS, WIDTHS
from wardrobe import Wardrobe

TYPES = (*FLOATING, *INTEGERS, "float complex", "double complex")
SIGNS = {"sum": "+", "difference": "-", "product": "*", "and": "&", "or": "|", "xor": "^", "all": "&&", "any": "||"}
# It is associative and commutative on numbers that are not negative.
SATURATE = (
    "#pragma omp declare reduction(saturate$ : int : omp_out = omp_out + omp_in > 25 ? 25 : omp_out + omp_in) "
    "initializer(omp_priv = 0)"
)


def operators(kind: str) -> list[str]:
    if kind == "bool":
        return ["all", "any", "or", "xor"]
    if kind.endswith("complex"):
        return ["sum", "difference"]
    special = ["fmin", "fmax"] if kind in FLOATING else ["and", "or", "xor"]
    return ["sum", "sum", "difference", "product", "min", "max", *special]


def identifier(operator: str, kind: str) -> str:
    """Its name in a `reduction` clause. "" if OpenMP has none, or if Clang would need libatomic for it."""
    if operator in ("fmin", "fmax") or kind == "long double" or kind.endswith(("complex", "128")):
        return ""
    return {**SIGNS, "difference": "+", "saturate": "saturate$"}.get(operator, operator)


def complex_type(wardrobe: Wardrobe, part: str) -> str:
    if wardrobe.cxx:
        wardrobe.include("complex")
    return f"std::complex<{part}>" if wardrobe.cxx else f"{part} _Complex"


def complex_number(wardrobe: Wardrobe, part: str, real: str, imaginary: str) -> str:
    maker = complex_type(wardrobe, part) if wardrobe.cxx else "__builtin_complex"
    return f"{maker}(({part})({real}), ({part})({imaginary}))"


def complex_part(wardrobe: Wardrobe, number: str, which: str) -> str:
    return f"{number}.{which}()" if wardrobe.cxx else f"(__{which}__ {number})"


def spelled(wardrobe: Wardrobe, kind: str) -> str:
    return complex_type(wardrobe, kind.split()[0]) if kind.endswith("complex") else kind


def declaration(wardrobe: Wardrobe, name: str, kind: str, operator: str) -> str:
    starts = {"and": f"({kind})-1", "all": "1", "fmin": '__builtin_nanf("")', "fmax": '__builtin_nanf("")'}
    starts["min"] = f"({kind})-1" if kind.startswith("unsigned") else "100"
    starts["max"] = "2" if kind.startswith("unsigned") else "-100"
    start = starts.get(operator, "0" if kind == "bool" else "2")
    return f"{spelled(wardrobe, kind)} {name} = {start};"


def digest(wardrobe: Wardrobe, name: str, kind: str) -> str:
    """A `double` that depends on all of the variable."""
    if kind.endswith("complex"):
        return f"{complex_part(wardrobe, name, 'real')} + 4096.0 * {complex_part(wardrobe, name, 'imag')}"
    return f"(double)({name} % 1000003)" if WIDTHS.get(kind, 0) > 32 else name


def operand(wardrobe: Wardrobe, operator: str, kind: str, value: str) -> str:
    bits = f"({value} > 0.1f ? 37u : 6u)" if wardrobe.kernel.floating else f"(unsigned)({value})"
    width, wraps = WIDTHS.get(kind, 0), kind.startswith("unsigned")
    wide = f"((({kind}){bits} - 9) * (({kind})1 << {width - 34}))" if width > 32 else bits
    if kind == "bool":
        return f"({bits} % 37 {'!=' if operator == 'all' else '=='} 0)"
    if kind.endswith("complex"):
        return complex_number(wardrobe, kind.split()[0], f"{bits} & 7", "1")
    if operator in ("sum", "difference", "saturate"):
        return wide if wraps else f"(int)({bits} & 7)"
    if operator == "product":
        return f"({bits} | 1u)" if wraps else f"({bits} & 1 ? -1 : 1)"
    if operator == "and":
        return f"~(({kind})1 << {bits} % 7)"
    if operator in ("or", "xor"):
        return f"(({kind})1 << {bits} % {width - 1})"
    # The addition leaves only one of the two zeros, which compare equal.
    return f"({kind})({value}) + 0" if kind in FLOATING else f"({kind}){wide}"


def update(wardrobe: Wardrobe, site: str, target: str, kind: str, operator: str, value: str) -> str:
    value = operand(wardrobe, operator, kind, value)
    spelling = wardrobe.pick("spelling", site, 0.6, "long", "library")
    if operator in ("fmin", "fmax"):
        wardrobe.include("cmath" if wardrobe.cxx else "math.h")
        name = f"std::{operator}" if spelling == "library" else operator + ("f", "", "l")[FLOATING.index(kind)]
        return f"{target} = {name}({target}, {value});"
    if operator in ("min", "max"):
        if spelling == "library":
            wardrobe.include("algorithm")
            return f"{target} = std::{operator}<{kind}>({target}, {value});"
        test = f"next {'<' if operator == 'min' else '>'} {target}"
        choice = f"{target} = {test} ? next : {target};" if spelling else f"if ({test}) {target} = next;"
        return f"{{ const {kind} next = {value}; {choice} }}"
    sign = SIGNS.get(operator, "+")
    if spelling == "long" or operator in ("all", "any"):
        return f"{target} = {target} {sign} {value};"
    return f"{target} {sign}= {value};"
