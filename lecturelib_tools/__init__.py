"""What the `lecturelib` command does. No name in this package is public."""
