"""Where work runs: threads, or executors of classic Spark or Connect, behind one interface."""
