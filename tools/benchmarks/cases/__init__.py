"""One module a topic. Each public function defined in it is a case: it takes a runner.Bench, and its
docstring says what it measures."""
