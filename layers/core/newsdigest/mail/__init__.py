"""Messages, and the two places that they come from: Gmail and files."""
