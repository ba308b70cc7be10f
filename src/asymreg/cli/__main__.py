"""python -m asymreg.cli"""

import sys

from asymreg.cli import main

sys.exit(main())
