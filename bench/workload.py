"""A benchmark's kernel file, whose `//!` lines describe the launch of its kernel `run` (docs/benchmark.md)."""

import ast
import operator
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

KEYWORDS = {"float", "double", "int", "uint", "ulong", "uchar", "char", "zero", "random", "ramp"}
OPERATORS: dict[type[ast.operator], Callable[[Any, Any], float]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.FloorDiv: operator.floordiv,
    ast.Pow: operator.pow,
    ast.LShift: operator.lshift,
}


@dataclass
class Workload:
    path: Path
    launch: str
    """The launch lines, with their arithmetic done."""
    tolerance: float


def evaluate(node: ast.expr, size: float) -> float:
    match node:
        case ast.Constant(int() | float() as number):
            return number
        case ast.Name("N"):
            return size
        case ast.UnaryOp(ast.USub(), operand):
            return -evaluate(operand, size)
        case ast.BinOp(left, operation, right) if type(operation) in OPERATORS:
            return OPERATORS[type(operation)](evaluate(left, size), evaluate(right, size))
    raise ValueError(f"{ast.unparse(node)} is not arithmetic on N")


def number(word: str, size: float) -> float:
    """A whole number is an int, as the runner would stop reading a size at its decimal point."""
    value = evaluate(ast.parse(word, mode="eval").body, size)
    return int(value) if abs(value) < 2**63 and value == int(value) else value


def read_workload(path: Path, small: bool, gpu: bool = False) -> Workload:
    lines, size, tolerance = [], 0.0, 0.0
    for line in path.read_text(errors="replace").splitlines():
        if not line.startswith("//!"):
            continue
        try:
            kind, *words = line[3:].split()
            if kind == "size":
                size = number(words[0 if small else -1 if gpu else 1], size)
            elif kind == "tolerance":
                tolerance = float(words[0])
            else:
                sizes = words if kind in ("global", "group") else []
                if not all(isinstance(number(word, size), int) for word in sizes):
                    raise ValueError("a size must be a whole number")
                lines.append(" ".join([kind, *(w if w in KEYWORDS else str(number(w, size)) for w in words)]))
        except (ValueError, SyntaxError, LookupError, ArithmeticError, TypeError) as error:
            raise SystemExit(f"{path}: cannot understand '{line}': {error}") from error
    return Workload(path, "\n".join(lines), tolerance)
