"""Everything that talks to Spark. It is imported only once a run needs Spark."""
