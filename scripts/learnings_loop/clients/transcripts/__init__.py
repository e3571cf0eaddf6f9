"""Stream what happened in an agent run, whichever client wrote the transcript."""
