"""Random rules, which test the prover against the matcher."""
