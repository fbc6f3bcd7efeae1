"""Empty. This path was released, so it still imports; its code is in `stages/alert`."""
