# The program behind scripts/demo. It is not installed.
demo_sources = files('demo.cpp')
