"""Stand-ins for the outside world: real HTTP servers on loopback. All their data is invented."""
