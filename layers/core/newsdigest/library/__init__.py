"""What runs have read: issues, their items and their vectors, kept in shards."""
