"""Tables, blobs, and the rules about senders, runs and leases on top of them."""
