"""The application. Its interface is the command line, the HTTP API and the configuration."""
