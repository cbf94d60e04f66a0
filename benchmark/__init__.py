# SPDX-License-Identifier: MIT
"""Compiles a corpus of shaders in every mode, and reports the differences. scripts/benchmark runs it."""
