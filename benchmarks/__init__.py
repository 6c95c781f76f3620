"""Measurements of speed, cost and quality. Run each as `python -m benchmarks.<name>`."""
