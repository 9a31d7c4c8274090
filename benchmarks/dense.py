"""The speed baseline: the exact posterior over all rows, as a good engineer would write it."""

import numpy as np

from belieftrack import Directory


class DenseUpdate:
    """`float32` arrays made beforehand and `intp` codes. It reads and writes no JSON."""

    def __init__(self, directory: Directory):
        self._directory = directory
        rows = directory.row_codes(np.arange(len(directory), dtype=np.int32))
        self._ranges = {slot: directory.code_range(slot) for slot in directory.slots}
        self.codes = {
            slot: (codes - self._ranges[slot].start).astype(np.intp)
            for slot, codes in zip(directory.slots, rows, strict=True)
        }
        self.belief = np.ones(len(directory), np.float32)
        self._scratch = np.empty_like(self.belief)

    def prepare(self, slot, values, p):
        """The arguments of `multiply` for one list."""
        size = len(self._ranges[slot])
        heard = self._directory.codes(slot, values) - self._ranges[slot].start
        off_list = (1 - sum(p)) / max(size - len(heard), 1)
        return slot, size, heard.astype(np.intp), np.array(p, np.float32), off_list

    def reset(self):
        self.belief.fill(1)

    def multiply(self, slot, size, heard, p, off_list):
        likelihood = np.full(size, off_list, np.float32)
        likelihood[heard] = p
        self.belief *= likelihood.take(self.codes[slot], out=self._scratch, mode="wrap")

    def top(self):
        row = self.belief.argmax()
        return row, self.belief[row] / self.belief.sum()
