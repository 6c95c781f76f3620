"""Run the job."""
