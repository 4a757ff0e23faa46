import sys

from band.cli import main

sys.exit(main())
