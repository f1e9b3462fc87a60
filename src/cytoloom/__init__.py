"""From raw 3D microscope stacks to single cells, lineages, shapes and a report.

Arrays are z, y, x and lengths are in micrometres. Each step is imported on first use.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
