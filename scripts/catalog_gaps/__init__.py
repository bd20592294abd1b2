"""Compares installed wheels with the catalog. check_newest.py is its command."""
