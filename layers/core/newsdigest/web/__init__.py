"""The dashboard: server-rendered pages over the functions that the command line uses."""
