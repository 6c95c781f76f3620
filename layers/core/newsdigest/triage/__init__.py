"""Decide, for each message, whether it is an AI issue, bulk, or mail that must stay."""
