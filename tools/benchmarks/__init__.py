"""The benchmarks, and the jobs and synthetic inputs that they share with the tests."""
