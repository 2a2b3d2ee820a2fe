"""The compiled timetable: its arrays, and how they are built, stored and read."""
