"""Throw-away real Salt masters, minions, devvm servers and Vagrant projects.

The demo, the benchmark and the tests build on these. The scripts set the two
variables that they need: DEVVM_RIG, which holds Salt, and DEVVM_BIN.
"""
