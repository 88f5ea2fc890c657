"""Imported once, by the process that workers are forked from. None of it is the book's own code."""

import gc
from importlib import import_module

MODULES = [
    "shapbook.worker",
    "pandas",
    "sklearn.ensemble",
    "numba",
    "matplotlib.backends.backend_svg",
]

# Modules are never garbage. Looking for some among them slows the imports and every worker.
gc.disable()
for name in MODULES:
    import_module(name)
gc.freeze()
gc.enable()
