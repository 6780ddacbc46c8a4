"""A student's copy of the course: making it, opening it, saving in it and updating it."""
