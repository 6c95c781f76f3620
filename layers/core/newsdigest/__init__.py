"""One weekly digest of your AI newsletters, and a tidy inbox."""
