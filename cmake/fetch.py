#!/usr/bin/env python3
"""Runs scripts/fetch.py. The manual of cuload 0.1 names this path."""

import runpy
from pathlib import Path

runpy.run_path(str(Path(__file__).resolve().parents[1] / "scripts/fetch.py"), run_name="__main__")
