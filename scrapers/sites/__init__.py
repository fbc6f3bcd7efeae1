"""One file per hot list: its routes and a pure parser."""
