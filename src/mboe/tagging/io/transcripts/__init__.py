"""Transcripts and subtitles, read as utterances with their speakers and times."""
