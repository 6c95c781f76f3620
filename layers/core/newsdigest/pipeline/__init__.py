"""The job: gather, freeze, then finish. `run.advance` is the way in."""
