"""The words and layouts from which the benchmark week is made. Every name in them is invented."""
