import math
import tempfile
import unittest
from pathlib import Path
from xml.etree import ElementTree

import report
from drivers import Driver
from measure import Result, Row, kernel_row
from workload import Workload, number, read_workload

DRIVERS = [Driver(Path(), name=name) for name in ("Runnel", "one", "two")]


def row_of(tolerance, *results):
    return kernel_row(Workload(Path("k.cl"), "", tolerance), DRIVERS, list(results))


def result(seconds, digest):
    return Result(run=[seconds], digests=[digest.split()])


class Bench(unittest.TestCase):
    def test_launch_lines_are_arithmetic_only(self):
        self.assertEqual(number("(1<<4)*N//3-2", 6), 30)
        with self.assertRaises(ValueError):
            number("print(N)", 6)

    def test_a_divided_size_is_whole_or_an_error(self):
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "k.cl")
            path.write_text("//! size 12 64\n//! global N/8 N/4\n")
            self.assertEqual(read_workload(path, small=False).launch, "global 8 16")
            with self.assertRaisesRegex(SystemExit, "whole number"):
                read_workload(path, small=True)

    def test_the_ratio_is_to_the_fastest_peer_that_ran(self):
        self.assertEqual(row_of(0, result(2, "7 1"), result(8, "7 1"), result(6, "7 1")).ratio, 3)
        self.assertEqual(row_of(0, result(2, "7 1"), result(8, "7 1"), Result(error="crashed")).ratio, 4)

    def test_a_result_that_no_peer_shares_fails_and_has_no_ratio(self):
        results = result(1, "7 100"), result(1, "8 101"), result(1, "9 150")
        self.assertFalse(row_of(0.02, *results).failed)
        self.assertTrue(row_of(0.001, *results).failed)
        self.assertTrue(math.isnan(row_of(0, *results).ratio))

    def test_losses_are_reported(self):
        rows = [Row("a<b", [1, 8, 9]), Row("slow", [2, 1, 1]), Row("launch_one", [1, 99, 99])]
        self.assertEqual(report.summary(rows), "Geometric mean of 2 kernels: 2.00x. Lowest: 0.500x. Failed: none.")
        self.assertIn("| slow | 2000 | 1000 | 1000 | 0.500x |", report.markdown(DRIVERS, rows, []))
        labels = [element.text for element in ElementTree.fromstring(report.chart(rows))]
        self.assertLess(labels.index("a<b"), labels.index("slow"))
        self.assertIn("0.500x", labels)


if __name__ == "__main__":
    unittest.main()
