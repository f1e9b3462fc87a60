"""Reading and writing files. The steps open none but their trained weights."""
