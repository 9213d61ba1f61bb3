"""The Celery app, its tasks and the reconciler."""
