"""Timetables: a line's table of stops by runs, a stop's hours and minutes, and the poster for a stop's pole."""
