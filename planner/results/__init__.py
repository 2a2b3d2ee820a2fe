"""Plans with names and dates: journeys, departure boards and trips, as their results declare them."""
