"""Stage 9: tells the operator what is wrong, once, and when it is over."""
