"""Write a list of names that ships: `python -m benchmarks.name_lists COUNTS.csv OUT SIZE UNLISTED`.

COUNTS.csv has the columns `name` and `count`, and may have a name many times. UNLISTED is the share
of callers whose name is not among the SIZE commonest.

The English lists are in the public domain: the US Social Security Administration's given names of
1930 to 2017, and the US Census Bureau's surnames of 2000. The Polish ones are the PESEL register's,
as zxcvbn-ts (MIT) ranks them. So there a name's count is taken to go with 1 / (rank + 40).
"""

import csv
import gzip
import sys
from collections import Counter
from pathlib import Path


def write(path, counts, unlisted):
    # Two digits are plenty for a prior, and make the file a third smaller.
    rounded = sorted((-int(float(f"{count:.2g}")), name) for name, count in counts)
    lines = [f"{unlisted}\n", *(f"{name} {-count}\n" for count, name in rounded)]
    Path(path).write_bytes(gzip.compress("".join(lines).encode(), mtime=0))


def main(source, out, size, unlisted):
    counts = Counter()
    with Path(source).open(encoding="utf-8", newline="") as file:
        for row in csv.DictReader(file):
            counts[row["name"].title()] += int(row["count"])
    write(out, counts.most_common(int(size)), unlisted)


if __name__ == "__main__":
    main(*sys.argv[1:])
