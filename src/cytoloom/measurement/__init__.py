"""The measure step: tables of cells, frames and tracks."""
