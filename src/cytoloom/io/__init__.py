"""Reading and writing files. No other part of the library opens one."""
