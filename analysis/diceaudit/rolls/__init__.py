"""The one shape in which games pass from readers to the store and the tallies."""
