"""From a ranking to what a wrapper saves: the rule, its backups, the questions and the landmarks."""
