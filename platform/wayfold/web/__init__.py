"""The web app: a JSON API, and pages that use nothing else."""
