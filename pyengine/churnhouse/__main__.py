from churnhouse.app.cli import main

raise SystemExit(main())
