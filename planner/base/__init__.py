"""Small tools that know nothing of timetables or searches."""
