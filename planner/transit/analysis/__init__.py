"""Views of a whole timetable, for hosts and analysts."""
