"""The steps of scripts/generate_catalog.py: read, validate, then write C++."""
