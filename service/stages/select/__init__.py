"""Stage 4: chooses what each channel posts now."""
