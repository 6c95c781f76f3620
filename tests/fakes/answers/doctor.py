"""The fake model's answer when the doctor calls."""

ANSWERS = {"Greeting": lambda data: {"hello": True}}
