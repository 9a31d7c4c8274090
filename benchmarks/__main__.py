"""Run every benchmark, or those named: `python -m benchmarks [NAME...]`.

Each runs in a process of its own, one at a time, and prints Markdown.
"""

import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path
from pkgutil import iter_modules


def runnable(name):
    spec = find_spec(f"benchmarks.{name}")
    if spec.submodule_search_locations:
        return find_spec(f"benchmarks.{name}.__main__") is not None
    return "def main(" in Path(spec.origin).read_text()


def main():
    modules = iter_modules([Path(__file__).parent.as_posix()])
    known = [
        module.name for module in modules if module.name != "__main__" and runnable(module.name)
    ]
    if unknown := set(sys.argv[1:]) - set(known):
        sys.exit(f"No benchmark named {', '.join(sorted(unknown))}. There are: {', '.join(known)}")
    failed = []
    for name in sys.argv[1:] or known:
        print(f"\n## {name}\n", flush=True)
        if subprocess.run([sys.executable, "-m", f"benchmarks.{name}"], check=False).returncode:
            failed.append(name)
    sys.exit(f"Failed: {', '.join(failed)}" if failed else 0)


if __name__ == "__main__":
    main()
