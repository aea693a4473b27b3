"""Time and memory: extracting, learning, crawling, jobs and the studio."""
