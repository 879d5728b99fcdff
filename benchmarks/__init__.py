"""Each module is a benchmark: `python -m benchmarks.NAME`. They check their answers, and give ratios from one run."""
