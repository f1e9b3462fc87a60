"""`python -m cytoloom` is the `cytoloom` command."""

import sys

from cytoloom.cli import main

sys.exit(main())
