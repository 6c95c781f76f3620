"""Stand-ins for Gmail and OpenAI, served over HTTP on loopback."""
