# SPDX-License-Identifier: MIT
"""Compiles shaders without running them, to catch regressions."""
