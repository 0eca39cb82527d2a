"""`python -m annowidgets`, the same as the `annowidgets` command."""

import sys

from annowidgets.cli import main

if __name__ == "__main__":
    sys.exit(main())
