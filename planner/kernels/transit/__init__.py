"""The A* search over the timetable, and the arrays that it reads."""
