"""The command line: one thin module a job. Each turns its options into a `Job`."""
