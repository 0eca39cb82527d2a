"""Results out: tables, and the formats of annotation tools."""
