"""Write rows as JSON Lines, JSON, CSV, SQLite, Parquet or XLSX, and read them back."""
