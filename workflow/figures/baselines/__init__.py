"""Other methods, against which the studies compare cytoloom's."""
