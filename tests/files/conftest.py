from tests.datasets.loading import load

__all__ = ["load"]
