"""The benchmarks behind tools/bench. Every module in cases/ is a topic; its public functions are its cases."""
