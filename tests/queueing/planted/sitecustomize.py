"""With this folder on PYTHONPATH, a worker's processes know the method `planted`, as `wayfold.planted`."""

import sys
from pathlib import Path

if "--billiard-fork" in sys.orig_argv:
    from dataclasses import replace

    import wayfold
    from wayfold.runs import methods

    wayfold.__path__.append(str(Path(__file__).parent))
    methods.METHODS = {**methods.METHODS, "planted": replace(methods.find("ib"), module="wayfold.planted")}
