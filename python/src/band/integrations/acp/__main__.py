from band.integrations.acp.command import main

raise SystemExit(main())
