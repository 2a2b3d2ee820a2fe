"""PO files: the English texts that they translate, and how the files are read, checked and written."""
