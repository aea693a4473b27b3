"""What a click on a page may mean, before anything is learned from it."""
