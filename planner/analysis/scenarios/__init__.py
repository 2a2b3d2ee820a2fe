"""Changes to a timetable. They are made to the feed's tables, which are then compiled or written like any feed's."""
