"""compare.py TYPE EXPECTED ACTUAL: fails unless two dumps of results agree, element by element, up to rounding.

Peers sum in other orders and compilers fuse different multiplications, so floats may differ in their last bits. This
is a program of its own because a child's peak memory starts from that of its parent.
"""

import sys

import numpy as np

TOLERANCE = 1e-4  # Of the root mean square of the results, plus the element's own magnitude.


def main() -> None:
    element, *paths = sys.argv[1:]
    expected, actual = (np.fromfile(path, dtype=element) for path in paths)
    if expected.shape != actual.shape:
        sys.exit(f"{actual.size} results instead of {expected.size}")
    if "int" in element:
        agree = expected == actual
    else:
        agree = np.abs(actual - expected) <= TOLERANCE * (np.abs(expected) + np.sqrt(np.mean(np.square(expected))))
    if not agree.all():
        first = int(np.argmin(agree))
        sys.exit(f"element {first} is {actual[first]} instead of {expected[first]}")


if __name__ == "__main__":
    main()
