"""The watershed, which finds cells with bright walls."""
