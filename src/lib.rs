//! This package only owns the examples, tests and benchmarks of the workspace.
