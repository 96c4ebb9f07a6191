"""Tests on a real Ray cluster. test_ray.py runs them under tools/loopback-only."""
