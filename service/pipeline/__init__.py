"""One pass, one file per stage."""
