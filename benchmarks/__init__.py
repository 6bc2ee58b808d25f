"""Measure speed, memory and honesty. `python -m benchmarks --help` lists the parts."""
