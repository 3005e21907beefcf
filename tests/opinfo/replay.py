"""Replays PyTorch's OpInfo samples against devsel. ./dev opinfo runs it.

usage: replay.py [NAME...]

A name is that of a row in table/, or its part before a dot. With none, every row is replayed.
"""

import sys
import warnings
from collections import Counter, defaultdict

import torch
from bridge import Skipped, read_rows
from compare import Mismatch, compare
from core_ops import report_core_ops
from differences import DIFFERENCES, difference_for
from samples import find_op

FAILURES_SHOWN_PER_OP = 3


def describe(value):
    if isinstance(value, torch.Tensor):
        layout = "" if value.is_contiguous() else f" with strides {list(value.stride())}"
        return f"{str(value.dtype).removeprefix('torch.')}{list(value.shape)}{layout}"
    if isinstance(value, (list, tuple)):
        return f"[{', '.join(map(describe, value))}]"
    return repr(value)


class Totals:
    """Counts of samples, for each op."""

    def __init__(self):
        self.passed = Counter()
        self.differentiated = Counter()
        self.failed = Counter()
        self.skipped = defaultdict(Counter)
        self.different = defaultdict(Counter)

    def add(self, row, mismatches, has_gradients):
        known = [difference_for(row.name, mismatch) for mismatch in mismatches]
        if None in known:
            self.fail(row, mismatches[known.index(None)])
        elif known:
            self.different[known[0]][row.name] += 1
        else:
            self.passed[row.name] += 1
            if has_gradients:
                self.differentiated[row.name] += 1

    def fail(self, row, mismatch):
        self.failed[row.name] += 1
        if self.failed[row.name] <= FAILURES_SHOWN_PER_OP:
            given = ", ".join(f"{name}={describe(x)}" for name, x in mismatch.arguments.items())
            print(f"FAILED {row.name}({given})\n  {mismatch.part}: {mismatch.detail}", flush=True)


def replay(row, totals):
    op = find_op(row.name)
    if row.dtype not in op.dtypes:
        return

    torch.manual_seed(0)
    for sample in op.samples(row.dtype):
        try:
            totals.add(row, *compare(op, row, sample))
        except Skipped as reason:
            totals.skipped[str(reason)][row.name] += 1
        except TypeError as error:
            totals.fail(row, Mismatch("signature", f"{error}, in {sample.summary()}"))


def print_reasons(title, counts):
    """Returns how many samples it listed."""
    if counts:
        print(f"\n{title}:")
    for reason, ops in sorted(counts.items(), key=lambda entry: -entry[1].total()):
        print(f"{ops.total():7}  {reason} ({' '.join(ops)})")
    return sum(ops.total() for ops in counts.values())


def report(names, totals, is_whole_table):
    """Returns whether all is well."""
    skipped = print_reasons("Skipped", totals.skipped)
    different = print_reasons("Known differences", totals.different)

    problems = [f"{name}: {count} samples failed" for name, count in totals.failed.items()]
    problems += [f"{name}: no sample passed" for name in names if not totals.passed[name]]
    if is_whole_table:
        unseen = [known.reason for known in DIFFERENCES if known.reason not in totals.different]
        problems += [f"no sample shows this difference: {reason}" for reason in unseen]
        if not report_core_ops(set(totals.passed), set(totals.differentiated)):
            problems.append("some of Core ATen is absent")

    print(
        f"\nPyTorch {torch.__version__}, {len(names)} ops: {totals.passed.total()} samples passed "
        f"({totals.differentiated.total()} with gradients), {different} differ as listed, "
        f"{skipped} skipped, {totals.failed.total()} failed"
    )
    for problem in problems:
        print(problem)
    return not problems


def main():
    def is_named(row, name):
        return name in (row.name, row.name.partition(".")[0])

    wanted = sys.argv[1:]
    rows = [row for row in read_rows() if not wanted or any(is_named(row, n) for n in wanted)]
    if unknown := [name for name in wanted if not any(is_named(row, name) for row in rows)]:
        sys.exit(f"the table has no row for {', '.join(unknown)}\n\n{__doc__}")

    warnings.simplefilter("ignore")
    totals = Totals()
    for row in rows:
        replay(row, totals)

    names = list(dict.fromkeys(row.name for row in rows))
    sys.exit(0 if report(names, totals, is_whole_table=not wanted) else 1)


if __name__ == "__main__":
    main()
