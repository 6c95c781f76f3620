"""A clock on which waiting takes no time."""

import time

from newsdigest.clock import Clock


def simulated_clock():
    """It runs with real time, and each sleep moves it on at once."""
    skipped = [0.0]

    def sleep(seconds):
        skipped[0] += seconds

    return Clock(lambda: time.time() + skipped[0], sleep)
