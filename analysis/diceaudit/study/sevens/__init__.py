"""Who rolls the sevens under each rule."""
