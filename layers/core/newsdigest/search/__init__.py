"""Find things in the library or the live mailbox, with Gmail's query syntax."""
