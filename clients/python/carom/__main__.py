"""The program that comes inside the package, as `carom` or `python -m carom`."""

import os
import sys

from . import native


def main() -> None:
    program = native.find("carom")
    if program is None:
        sys.exit("carom: this package was installed without the program: see docs/python.md")
    os.execv(program, ["carom", *sys.argv[1:]])


if __name__ == "__main__":
    main()
