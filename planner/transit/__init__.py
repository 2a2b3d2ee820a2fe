"""The compiled timetable, and journeys on it."""
