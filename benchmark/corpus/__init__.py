# SPDX-License-Identifier: MIT
"""Builds the benchmark's shaders from the sources of ggml and Godot."""
