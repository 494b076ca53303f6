"""The report on a study: `reading` gathers, `results` computes, and `figures`, `page` and `files` present."""
