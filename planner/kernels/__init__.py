"""The compiled code, and the records that it reads. Nothing else imports numba."""
