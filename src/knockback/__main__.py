import sys

from knockback.cli.main import main

sys.exit(main())
