#!/usr/bin/env python3
"""Django's management commands: the same as `parcelwatch manage`."""

import sys

from monitoring.cli import main

if __name__ == "__main__":
    sys.argv.insert(1, "manage")
    main()
