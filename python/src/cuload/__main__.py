"""The `cuload` command, searching this interpreter's sys.path."""

# Under `python -m`, the working directory comes first on sys.path: import nothing else here.
import sys

from ._core import restore_start_state, run_command


def main() -> int:
    restore_start_state()
    return run_command(sys.argv[1:])


if __name__ == "__main__":
    sys.exit(main())
