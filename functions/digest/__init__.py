"""The digest function."""
