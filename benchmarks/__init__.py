"""Speed, memory and honesty, measured. `python -m benchmarks --help` lists the parts."""
