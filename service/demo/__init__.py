"""An invented morning, bundled so that hotbrief can be tried with no network."""
