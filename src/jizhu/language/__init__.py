"""Reading Chinese and English: dates, numbers, sentences and word lists. No files and no clock."""
