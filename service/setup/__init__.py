"""Makes a first configuration."""
