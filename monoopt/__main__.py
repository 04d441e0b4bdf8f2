"""``python -m monoopt`` is the command ``monoopt``."""

from monoopt.cli import main

if __name__ == "__main__":
    raise SystemExit(main())
