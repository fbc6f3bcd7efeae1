"""The ways in which a clause may part from its evidence, each measured and then weighed."""
