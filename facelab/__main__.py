"""`python -m facelab` is the `facelab` command."""

from facelab.cli.main import main

raise SystemExit(main())
