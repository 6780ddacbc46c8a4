from lecturelib_tools.cli import main

raise SystemExit(main())
