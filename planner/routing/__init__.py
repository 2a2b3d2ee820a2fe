"""From a query to plans: journeys in numbers."""
