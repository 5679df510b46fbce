"""``python -m timevec`` is the ``timevec`` command."""

from timevec.cli import main

raise SystemExit(main())
