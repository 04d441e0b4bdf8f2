"""Learning under monotonicity constraints, after Kotłowski's 2008 thesis.

The public names are listed in ``__init__.pyi`` and loaded on first use, since Pyomo, Numba,
pandas and scikit-learn each take most of a second to import.
"""

import lazy_loader

__version__ = "0.1.0"

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
