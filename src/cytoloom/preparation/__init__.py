"""The prepare step: deskewing, camera corrections and background."""
